"""How much of something may be spent, at once and in the long run."""


class Allowance:
    """A token bucket, which starts full."""

    def __init__(self, most: float, per_s: float) -> None:
        self.most, self.per_s = most, per_s
        self._spent = self._time_s = 0.0

    def take(self, time_s: float, amount: float = 1.0) -> bool:
        self._spent = max(self._spent - self.per_s * max(time_s - self._time_s, 0.0), 0.0)
        self._time_s = max(time_s, self._time_s)
        if fits := self._spent + amount <= self.most:
            self._spent += amount
        return fits
