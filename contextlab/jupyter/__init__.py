"""How the course sets up Jupyter. Its settings and the JupyterLab extension are in data/jupyter."""
