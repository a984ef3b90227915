"""One line for each figure. A missed target is reported, and fails nothing."""


def show(measure: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"{target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{measure:<56}{figure:<40}{verdict}".rstrip(), flush=True)


def ratio(measure: str, per_second: float, reference: float, at_least: float = 0) -> None:
    times, target = per_second / reference, f">= {at_least}" if at_least else ""
    show(measure, f"{times:.2f} ({per_second:,.0f} / {reference:,.0f} a second)", target, times >= at_least)


def slowdown(measure: str, milliseconds: float, reference: float, at_most: float) -> None:
    times = milliseconds / reference
    show(measure, f"{times:.2f} ({milliseconds:,.1f} / {reference:,.1f} ms)", f"<= {at_most}", times <= at_most)


def limit(measure: str, value: float, unit: str, at_most: float) -> None:
    show(measure, f"{value:,.2f} {unit}", f"<= {at_most}", value <= at_most)


def median_ratio(name: str, pairs: list[tuple[float, float]], target: float) -> None:
    """The two rates of a pair were measured one after the other, so a change in the machine's speed cancels out."""
    ratio(name, *sorted(pairs, key=lambda pair: pair[0] / pair[1])[(len(pairs) - 1) // 2], target)
