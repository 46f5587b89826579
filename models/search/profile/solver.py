"""One run: a narrow pass for a first placement, exact passes with a rising limit, and the count."""

from collections.abc import Iterator

from models.analysis.conflicts import fixed_pieces_clash
from models.backend import Context, Incumbent, Outcome, Scale
from models.problem.board import Square
from models.runtime.context import OutOfTime
from models.runtime.listing import UNLIMITED
from models.runtime.tasks import Map
from models.search.profile.automata import TooLarge
from models.search.profile.paths import OutOfMemory, Paths
from models.search.profile.plan import Plan, Planner
from models.search.profile.strips import with_strips
from models.search.profile.sweep import UNIT, Sweep, TooManyProfiles
from models.search.profile.weights import square_weights
from models.search.shared.line_bound import fewest_pieces
from models.search.shared.set_cover import Cover, list_covers
from models.search.shared.stock import stock_of
from models.thresholds import Threshold

BEAM = Threshold("profile.beam", 1000, small=(1, 2, 6))
FIRST_EFFORT = Threshold("profile.first-effort", 250_000, small=(0, 0, 3))
FIRST_STRIPS = Threshold("profile.first-strips", 500_000, small=(40, 500))
BATCH_SQUARES = Threshold("profile.batch-squares", 2**19, small=(64, 320))


class ProfileSolver:
    """Prices are negated for a maximum."""

    def __init__(self, cover: Cover, context: Context, each: Map) -> None:
        self.cover, self.problem, self.context = cover, cover.problem, context
        self.sign = -1 if self.problem.goal and self.problem.goal.maximise else 1
        self.prices = [self.sign * price for price in cover.prices]
        most = stock_of(self.problem).high
        if self.problem.goal is None and len(most) == 1 and most[0] < self.problem.board.size:
            self.prices = [1]  # A counter already tells the profiles apart by this price, so it only prunes.
        self.limit = sum(max(0, price) * number for price, number in zip(self.prices, most, strict=True))
        self.sweep = Sweep(cover, self.prices, context, each)
        self.weights: dict[Square, int] = {}
        self.strip_effort = 0
        """What the strips were allowed, if they gave the better bound."""
        self.best = Incumbent(self.problem, context, Scale(unit=-self.sign))
        if self.problem.goal is None:
            self.best.cap(0)
        self.finished = False
        """Whether the passes came to their end. One that is stopped raises `OutOfTime` or `OutOfMemory`."""

    def _raise_bound(self, price: int) -> None:
        if self.problem.goal:
            self.best.cap(-price)

    def _catch_up(self) -> None:
        self.best.take_start()
        if self.problem.goal and self.best.placement is not None:
            self.limit = -self.best.score

    def _pass(self, plan: Plan, limit: int, beam: int | None = None, effort: int = UNLIMITED) -> Paths | None:
        paths = self.sweep.cheapest(plan, limit, beam, effort)
        if paths and (score := -paths.price if self.problem.goal else 0) > self.best.score:
            self.best.offer(self.cover.numbering.placement(next(paths.batches(1))[0]), score)
            self.limit = paths.price if self.problem.goal else self.limit
        if not self.sweep.narrowed:
            self._raise_bound(paths.price if paths else limit + 1)
        return paths

    def _start_from(self, plan: Plan, least: int) -> int:
        """Takes a plan with a new bound, and gives the first limit that is worth an exact pass."""
        self._raise_bound(least)
        self._pass(plan, self.limit, BEAM.value)
        return -self.best.ceiling if self.problem.goal else self.limit

    def _efforts(self, least: int) -> Iterator[tuple[int, int]]:
        """The profiles that a pass may take before wider strips are tried, and those that these may take."""
        # Strips cannot improve on weights that reach the best price, but for rounding.
        is_tight = self.best.placement is not None and self.limit * UNIT - least < UNIT // 100
        if any(self.prices) and not is_tight:
            yield from ((FIRST_EFFORT.value * more, FIRST_STRIPS.value * more) for more in (1, 8, 64))
        yield UNLIMITED, 0

    def _solve(self) -> Paths | None:
        """All the best placements. None if there are none, or if one is proved and that is enough."""
        planner = Planner(self.cover, 0, self.context.should_stop)
        if fixed_pieces_clash(self.problem) or (plan := planner.plan()) is None:
            return None
        self._catch_up()
        paths = self._pass(plan, self.limit, BEAM.value)
        if not self.sweep.narrowed:
            return paths
        if self.sign > 0 and any(self.prices):
            self.weights = square_weights(self.cover, self.prices, UNIT, self.context.remaining())
        limit, least = self.limit, sum(self.weights.values()) if self.weights else -UNLIMITED
        if self.weights and (plan := planner.plan(self.weights) or plan):
            by_lines = fewest_pieces(self.problem) * min(self.prices)
            limit = self._start_from(plan, max(-(-least // UNIT), by_lines))
        efforts, last = self._efforts(least), 0
        effort, for_strips = next(efforts)
        while self.problem.count != "no" or not self.best.settled:
            self._catch_up()
            limit = max(limit, -self.best.ceiling) if self.problem.goal else limit
            # A placement that is already known need not be found again, unless it is to be counted.
            highest = self.limit - (self.problem.count == "no" and self.best.placement is not None)
            before = self.sweep.profiles
            try:
                if (paths := self._pass(plan, min(limit, highest), effort=effort)) or limit >= highest:
                    return paths
            except TooManyProfiles:
                bounded = with_strips(planner, self.sweep, for_strips)
                if bounded and (by_strips := sum(strip.least for strip in bounded.strips)) > least:
                    plan, least, self.strip_effort = bounded, by_strips, for_strips
                    limit = self._start_from(plan, -(-least // UNIT))
                (effort, for_strips), last = next(efforts), 0
                continue
            # A failed pass costs a fraction of the next, unless the limit has far to go or prunes little.
            spent = self.sweep.profiles - before
            stride = (highest - limit) // (1 if spent < 2 * last else 4)
            limit, last = limit + max(min(map(abs, filter(None, self.prices))), stride), spent
        return None

    def _symmetric(self, symmetry: int) -> int:
        planner = Planner(self.cover, symmetry, self.context.should_stop)
        plan = with_strips(planner, self.sweep, self.strip_effort) if self.strip_effort else None
        plan = plan or planner.plan(self.weights)
        # No placement is cheaper than the limit, so those within it are the best.
        paths = plan and self.sweep.cheapest(plan, self.limit)
        return paths.count(self.context)[0] if paths else 0

    def _count(self, paths: Paths) -> None:
        if self.problem.count == "unique":
            for row in next(paths.batches(2)):
                self.best.offer(self.cover.numbering.placement(row), self.best.score)
            self.best.counted(self, 1)
            return
        sizes = paths.count(self.context, self.problem.by_size)
        solutions, classes = sum(sizes.values()), None
        if self.problem.count == "classes":
            # Burnside's lemma: the classes are the mean number of placements that a symmetry keeps.
            group = len(self.cover.images)
            classes = (solutions + sum(map(self._symmetric, range(1, group)))) // group
        batches = paths.batches(max(1, BATCH_SQUARES.value // self.cover.span))
        if not list_covers(self.cover, self.best, batches):
            return
        if self.problem.by_size:
            self.best.counted_sizes(self, sizes)
        else:
            self.best.counted(self, solutions, classes)

    def outcome(self) -> Outcome:
        try:
            paths = self._solve()
            self.finished = True
            self.best.searched(self)
            if paths and self.problem.count != "no":
                self._count(paths)
        except OutOfTime:
            pass
        except OutOfMemory:
            self.best.notes.append(
                "the profiles outgrew the memory limit; raise it, or choose another `method`"
            )
        except TooLarge:
            self.best.notes.append("a rule has too many states for the profiles; choose another `method`")
        return self.best.outcome(nodes=self.sweep.profiles)
