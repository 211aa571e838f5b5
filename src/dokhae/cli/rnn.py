import typer

app = typer.Typer(name="rnn")
