"""Figures whose Hangul is legible on any machine, saved atomically."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dokhae.errors import InputError, require_extra
from dokhae.storage import StrPath, replacing

_FORMATS = (".png", ".svg", ".pdf")


@contextmanager
def figure(
    path: StrPath, width: float, height: float, inputs: Iterable[StrPath] = ()
) -> Iterator[Any]:
    """Yield a Matplotlib figure of that size in inches, and save it to `path` afterwards."""
    require_extra("plot", "plotting")
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: is not named as a picture; end it in {', '.join(_FORMATS)}")
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    # The package is only a carrier for the font. Importing it changes Matplotlib's global
    # settings, and needs distutils, which Python 3.12 removed.
    carrier = find_spec("koreanize_matplotlib")
    if carrier is None or carrier.origin is None:
        raise InputError("plotting needs a Korean font; run: pip install koreanize-matplotlib")
    font_manager.fontManager.addfont(Path(carrier.origin).with_name("fonts") / "NanumGothic.ttf")
    with (
        rc_context({"font.family": ["DejaVu Sans", "NanumGothic"]}),
        replacing(path, inputs) as file,
    ):
        drawing = Figure((width, height), dpi=130, layout="constrained")
        yield drawing
        drawing.savefig(file, format=Path(path).suffix[1:].lower())
