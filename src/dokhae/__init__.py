"""Machine reading comprehension for Korean and English."""

from dokhae.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError"]
