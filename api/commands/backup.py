"""`elysium backup` and `elysium restore`. They work on the data folder, so they run on the server's machine."""

from pathlib import Path

import click

from api.commands.serve import data_dir_option, exit_on_startup_error, read_config


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@exit_on_startup_error()
def backup(file: Path, data_dir: str | None, force: bool) -> None:
    """Copy the whole SQLite database to FILE, even while the server runs."""
    from models.db import backups
    from models.db.database import startup_errors

    config = read_config(data_dir=data_dir)
    database = config.folder.database
    if config.database_url:
        raise click.ClickException("ELYSIUM_DATABASE_URL is set. Back PostgreSQL up with `pg_dump --format=custom`.")
    if not database.exists():
        raise click.ClickException(
            f"There is no database in {config.data_dir}. Name the server's folder with --data-dir."
        )
    if file.exists() and file.samefile(database):
        raise click.ClickException(f"{file} is the database itself. Name another file.")
    if file.exists() and not force:
        raise click.ClickException(f"{file} exists. Name another file, or pass --force.")
    with startup_errors(file):
        backups.copy(database, file)
    click.echo(f"Backed up to {file} ({file.stat().st_size:,} bytes).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
@click.option("--force", is_flag=True, help="Replace what the database holds now.")
@exit_on_startup_error()
def restore(file: Path, data_dir: str | None, force: bool) -> None:
    """Restore the backup FILE. Stop the server first.

    With ELYSIUM_DATABASE_URL set it goes into PostgreSQL, which moves a whole install there.
    """
    import asyncio
    import shutil

    from models.db import restore

    config = read_config(data_dir=data_dir)
    if config.database_url:
        asyncio.run(restore.into_postgres(file, config.database_url.get_secret_value(), force))
    else:
        config.folder.create()
        with config.folder.locked():
            if previous := asyncio.run(restore.into_file(file, config.folder.database, force)):
                click.echo(f"The database that it replaces is kept as {previous}.")
            shutil.rmtree(config.data_dir / "meilisearch", ignore_errors=True)
    click.echo("Restored. The server rebuilds the search index when it starts.")
