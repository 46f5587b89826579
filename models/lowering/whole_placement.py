"""The rules `symmetric` and `connected`."""

from collections import defaultdict

from models.analysis.army import most_pieces
from models.analysis.symmetry import transform_of
from models.lowering.cells import Cells
from models.lowering.linear import FALSE, TRUE, Lit
from models.lowering.rays import RayAttacks
from models.problem import EVERY_PIECE, Group, Symmetric
from models.problem.board import Square


def state_symmetric(cells: Cells, rule: Symmetric) -> None:
    image = transform_of(cells.problem.board, rule)
    for square, options in cells.at.items():
        cells.label("image_of", square)
        for who, lit in options.items():
            cells.model.clause(-lit, cells.member(Group(frozenset(who.kind)), image(square)))


def _always_attacks(cells: Cells, source: Square, target: Square) -> bool:
    """Whether any piece on the source attacks the target, whatever else stands."""
    return all(any(ray[:1] == (target,) for ray in cells.rays(who.kind, source)) for who in cells.at[source])


def _ways_in(cells: Cells) -> dict[Square, dict[Square, list[Lit]]]:
    """For two squares that both hold a piece, literals of which some is true exactly if they are linked."""
    attacks = RayAttacks(cells, EVERY_PIECE)
    ways: dict[Square, dict[Square, list[Lit]]] = defaultdict(lambda: defaultdict(list))
    for target in cells.at:
        for source, lit in attacks.sources(target).items():
            way = TRUE if _always_attacks(cells, source, target) else lit
            ways[target][source].append(way)
            ways[source][target].append(way)
    return ways


def strays(cells: Cells) -> list[Lit]:
    """For each square, whether it holds a piece that no chain of attacks links to the first piece.

    The group grows by one link a round. Ranks or a flow would be smaller, but would give a placement
    several assignments.
    """
    model, ways = cells.model, _ways_in(cells)
    model.label("linked")
    occupied = {square: cells.occupied(square) for square in sorted(cells.at)}
    links = {
        square: {other: model.any_of(lits) for other, lits in ways[square].items()} for square in occupied
    }
    reached, earlier = {}, FALSE
    for square, lit in occupied.items():
        reached[square], earlier = model.all_of([lit, -earlier]), model.any_of([earlier, lit])
    most = len(cells.problem.fixed) + most_pieces(cells.problem)
    # One round more than a placement needs, as `maximal` asks about one piece more.
    for _ in range(min(most, len(occupied) - 1)):
        arrivals = {
            square: [model.all_of([reached[other], link]) for other, link in links[square].items()]
            for square in occupied
        }
        reached = {
            square: model.all_of([lit, model.any_of([reached[square], *arrivals[square]])])
            for square, lit in occupied.items()
        }
    return [model.all_of([lit, -reached[square]]) for square, lit in occupied.items()]
