"""The one error that users see."""

from collections.abc import Iterable


class HaloError(ValueError):
    """A mistake that the user can mend. Its message is one line."""


def unknown(what: str, name: object, known: Iterable[str]) -> HaloError:
    """The error for a wrong name, with the nearest right one."""
    from difflib import get_close_matches  # here, as enabling the add-on would pay for it

    text, names = str(name).lower(), list(known)
    ending = [candidate for candidate in names if candidate.endswith(f"/{text}")]
    nearest = ending or get_close_matches(text, names, n=1, cutoff=0)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return HaloError(f"Unknown {what} {brief(name)}.{hint}")


def blender_says(error: RuntimeError) -> str:
    """The report of an operator that failed, on one line."""
    return " ".join(str(error).split()).removeprefix("Error: ")


def brief(value: object) -> str:
    """A value as it is quoted in a message: on one line, and short."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
