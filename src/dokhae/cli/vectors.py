import typer

app = typer.Typer(name="vectors")
