from cli.conftest import cli, folder  # noqa: F401
