import typer

app = typer.Typer(name="tokenizer")
