// Guesses, quiz questions and the test. Each option has its reply beside it, in a <template>.
const chosenIn = (question) => question.querySelector("input:checked");
const replyTo = (question) => question.querySelector("input:checked ~ template");
const isRight = (question) => "correct" in replyTo(question).dataset;
const optionOf = (question, id) => all("input", question).find(({ value }) => value === id);

function choose(question, id) {
  const option = optionOf(question, id);
  if (option) option.checked = true;
  return Boolean(option);
}

// The button that was pressed may be gone, so the focus moves to what it brought.
function reveal(result) {
  result.focus({ preventScroll: true });
  result.scrollIntoView({ block: "nearest" });
}

function startQuestion(form, memory) {
  const [question, submit, result] = ["fieldset", "button", ".result"].map((selector) => form.querySelector(selector));
  const locks = form.dataset.kind === "guess";
  function answer() {
    result.innerHTML = replyTo(question).innerHTML;
    question.disabled = submit.hidden = locks;
  }

  const known = memory.entries().filter(({ value }) => optionOf(question, value));
  const last = (locks && known.find(({ correct }) => correct !== null)) || known.at(-1);
  if (last && choose(question, last.value) && last.correct !== null) answer();

  form.addEventListener("input", () => {
    result.replaceChildren();
    memory.record(chosenIn(question).value);
  });
  form.addEventListener("submit", () => {
    if (!chosenIn(question)) return void (result.textContent = "Choose an answer first.");
    memory.record(chosenIn(question).value, isRight(question));
    answer();
    reveal(result);
  });
}

// As in course/exam.py: chance decides which of the two forms comes first, and the progress keeps that.
function startTest(form, memory, progress) {
  const FIRST_FORM = "first-form";
  const [start, forms] = [form.querySelector(".start"), all("template[data-form]", form)];
  const names = forms.map(({ dataset }) => dataset.form);
  const firstForm = () => progress.of(TEST, FIRST_FORM).find(({ value }) => names.includes(value))?.value;
  function open() {
    const first = names.indexOf(firstForm());
    const ids = (template) => all("fieldset", template.content).map(({ dataset }) => dataset.id);
    const asked = { before: ids(forms[first]), after: ids(forms[1 - first]) };
    start.replaceWith(forms[form.dataset.name === "before" ? first : 1 - first].content.cloneNode(true));
    takeTest(form, memory, progress, asked);
  }
  if (firstForm() && (memory.entries().length || progress.firstTry(form.dataset.name).size)) return open();
  start.addEventListener("click", () => {
    if (!firstForm()) progress.record(TEST, FIRST_FORM, names[Math.floor(Math.random() * names.length)]);
    memory.record({});
    open();
    form.querySelector("input").focus({ preventScroll: true });
  });
}

// The form's own entry holds its choices, and is judged once they are handed in. Then each answer gets an entry too.
function takeTest(form, memory, progress, asked) {
  const moment = form.dataset.name;
  const questions = all("fieldset", form);
  const [submit, again, result] = ["button", ".again", ".result"].map((selector) => form.querySelector(selector));
  const choices = () => Object.fromEntries(questions.filter(chosenIn).map((question) => [question.dataset.id, chosenIn(question).value]));
  const firstTry = (of) => asked[of].map((id) => progress.firstTry(of).get(id)).filter(Boolean);
  const score = (answers) => `${answers.filter(({ correct }) => correct).length} of ${answers.length}`;

  function report() {
    const lines = [`<b>${score(questions.map((question) => ({ correct: isRight(question) })))} right.</b>`];
    if (memory.entries().filter(({ correct }) => correct !== null).length > 1) {
      lines.push(`Your first try is the one that counts: ${score(firstTry(moment))}.`);
    }
    if (moment === "before") lines.push("The answers are in the lessons, so we keep them back for now.");
    else if (firstTry("before").length) lines.push(`Before the course: ${score(firstTry("before"))}.`);
    if (moment === "after") lines.push("Each answer is explained above, under its question.");
    return `<div class="contextlab-verdict">${lines.join(" ")}</div>`;
  }

  function show(isHandedIn) {
    for (const question of questions) {
      question.disabled = isHandedIn;
      // Replies before the course would teach the test.
      question.nextElementSibling.innerHTML = isHandedIn && moment === "after" ? replyTo(question).innerHTML : "";
    }
    [submit.hidden, again.hidden] = [isHandedIn, !isHandedIn || moment === "before"];
    result.innerHTML = isHandedIn ? report() : "";
  }

  const last = memory.entries().at(-1);
  const taken = Object.fromEntries([...progress.firstTry(moment)].map(([id, { value }]) => [id, value]));
  const isDraft = last?.correct === null && !(moment === "before" && firstTry(moment).length === questions.length);
  const saved = last && (isDraft || last.correct !== null) ? last.value : taken;
  show(questions.map((question) => choose(question, saved?.[question.dataset.id])).every(Boolean) && !isDraft);

  form.addEventListener("input", () => memory.record(choices()));
  form.addEventListener("submit", () => {
    const open = questions.flatMap((question, place) => (chosenIn(question) ? [] : [place + 1]));
    if (open.length) {
      result.textContent = `Still open: ${open.join(", ")}. A guess is fine.`;
    } else {
      for (const question of questions) progress.record(TEST, `${moment}/${question.dataset.id}`, chosenIn(question).value, isRight(question));
      memory.record(choices(), questions.every(isRight));
      show(true);
    }
    reveal(result);
  });
  again.addEventListener("click", ({ detail }) => {
    if (detail > 1) return; // the second half of a double click on "Hand in"
    form.reset();
    memory.record({});
    show(false);
    result.textContent = `Your first try is the one that counts: ${score(firstTry(moment))}.`;
    form.querySelector("input").focus();
  });
}
