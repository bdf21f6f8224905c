"""A form to compare windows over a team's share files, and to write the policy."""

import datetime
import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import ipywidgets as widgets

from contextlab.charts.theme import specification
from contextlab.course import html
from contextlab.course.controls import buttons, text_box
from contextlab.course.parts import Panel
from contextlab.inspection.text import window_lines
from contextlab.simulation import InputError
from contextlab.team.comparison import WINDOWS, Billing, Team
from contextlab.team.policy import KEEP, REVIEW_AFTER, SETTINGS, Policy, policy_files, tried_out, write_policy
from contextlab.team.sample import sample_team
from contextlab.team.views import BILLINGS, members_view, options_view, window_name
from contextlab.transcripts import History, read_paths, read_uploads

from .controls import Controls
from .files import FileSource, download_link, status, typed_path
from .frame import Shown, box, live_only
from .view import ViewWidget

_ASK = (
    "Ask each member to run <code>contextlab audit --share NAME.json</code> and to send you the file. "
    "Its name is the member's label here."
)


class OwnTeam:
    def __init__(self) -> None:
        from contextlab.charts.team import savings_chart

        self.team = sample_team()
        self.source = FileSource("~/Downloads/team", self._from_path, self._from_upload)
        self.choices = Controls(
            [
                buttons("billing", "The team pays", BILLINGS),
                buttons("window", "Decision", {window_name(size): size for size in (0, *WINDOWS)}),
            ]
        )
        self.heading = widgets.HTML()
        self.table, self.chart = ViewWidget(None), ViewWidget(specification(savings_chart()))
        self.options = widgets.Accordion([self.table], titles=["All windows side by side, and a suggestion"])
        style = {"description_width": "190px"}
        self.owner = widgets.Text(description="Owner", placeholder="A person or a role", style=style)
        self.review = widgets.DatePicker(
            description="Review by", value=datetime.date.today() + REVIEW_AFTER, style=style
        )
        self.keep = Controls([text_box("keep", "Every summary keeps", KEEP)]).widgets["keep"]
        self.folder = widgets.Text("team-policy", description="New folder", style=style)
        self.write, self.result = widgets.Button(description="Write the policy"), widgets.HTML()
        self.write.on_click(lambda _: self._write())
        self.choices.on_change(self._update)
        self._take(self.team)
        billing, window = self.choices.widgets.values()
        form = [self.owner, self.review, self.keep, self.folder, self.write, self.result]
        self.box = box(
            "Your team",
            [
                widgets.HTML(f"<p>{_ASK}</p>"),
                self.source.box,
                self.heading,
                billing,
                self.options,
                window,
                self.chart,
                *form,
            ],
        )

    def _from_path(self, path: Path) -> None:
        given = [str(file.resolve()) for file in path.glob("*.json")]
        self._compare(read_paths([path], self.source.progress), given)

    def _from_upload(self, files: Mapping[str, bytes]) -> None:
        self._compare(read_uploads(files, shares_only=True), files)

    def _compare(self, history: History, given: Iterable[str]) -> None:
        self._take(Team(history, self.source.progress))
        if idle := sorted(set(given) - {session.source for session in history.sessions}):
            names = ", ".join(Path(file).name for file in idle)
            self.heading.value += status(f"No member, as it is no share file or adds no session: {names}")

    def _take(self, team: Team) -> None:
        team.options(Billing.API)  # every replay, before anything on the page changes
        self.team = team
        self.heading.value = f"<h4>{'The sample team' if team.is_sample else 'Your team'}: {team}</h4>"
        self._update()
        self.options.selected_index = None if team.is_sample else 0  # the sample's would give answers away

    def _decision(self) -> tuple[int | None, Billing]:
        return self.choices.values["window"] or None, self.choices.values["billing"]

    def _update(self) -> None:
        window, billing = self._decision()
        self.table.show(options_view(self.team, billing))
        self.chart.show(members_view(self.team, window, billing))
        self.result.value = ""

    def _write(self) -> None:
        try:
            if self.review.value is None:
                raise InputError("the policy needs a review date")
            policy = Policy(*self._decision(), self.owner.value, self.review.value, self.keep.value)
            files, folder = (
                policy_files(policy, self.team, datetime.date.today()),
                typed_path(self.folder.value),
            )
            confirmation = _confirmation(files)
            write_policy(folder, files)
        except (InputError, OSError) as error:
            self.result.value = status(f"Nothing was written: {error}.")
            return
        self.result.value = (
            status(f"Wrote {', '.join(files)} to {folder.absolute()}. No setting of yours has changed.")
            + f"<p>{download_link('team-policy.zip', _zipped(files))}</p>"
            + html.panels([confirmation])
        )


def _confirmation(files: Mapping[str, str]) -> Panel:
    report = tried_out(files)
    lines = [*window_lines(report)] if SETTINGS in files else ["The window stays as it is."]
    lines += [finding.message for finding in report.findings] or [
        "The Compact Instructions load. No findings."
    ]
    return Panel("contextlab inspect, on an empty project with these files", "\n".join(lines))


def _zipped(files: Mapping[str, str]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text.encode("utf-8", "replace"))
    return content.getvalue()


def own_team() -> Shown:
    return live_only(
        OwnTeam().box, "A form that compares windows over your team's files, and writes the policy."
    )
