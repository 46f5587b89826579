"""Turning a problem into the kernel's root nodes, and its nodes back into placements."""

import numpy as np

from models.analysis.classes import Numbering
from models.analysis.conflicts import fixed_pieces_clash
from models.kernels.bits import Words, pack
from models.problem import Placement, Problem
from models.runtime.listing import Listing
from models.search.attacks.armies import exact_armies, form_squads
from models.search.attacks.node_layout import LEFT, NO_SCORE, ORDERED, PLACED, SCORE, TO_PLACE, layout_of
from models.search.attacks.tables import BY_RANK, build_tables


class NodeModel:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.squads = squads = form_squads(problem)
        armies = exact_armies(problem, squads)
        assert armies is not None, "the method declines such a problem"
        self.tables = tables = build_tables(problem, squads, max(map(sum, armies), default=0))
        self.layout = layout = layout_of(tables)
        self._span = 64 * tables.words
        live = np.zeros(len(squads) * self._span, dtype=np.bool_)
        live[tables.lists[BY_RANK, 1 : 1 + tables.lists[BY_RANK, 0]]] = True
        kinds = list(problem.placeable)
        self.numbering = Numbering(
            problem,
            kinds,
            np.repeat(np.array([kinds.index(squad.kind) for squad in squads], np.int64), self._span),
            np.where(live, np.arange(len(live)) % self._span, -1),
        )
        if fixed_pieces_clash(problem):
            armies = []
        # The army most likely to win comes first.
        larger_first = tables.maximise and not tables.independent
        armies.sort(key=lambda army: (-sum(army) if larger_first else sum(army), max(army, default=0)))
        self.roots = np.zeros((len(armies), layout.occupied), dtype=np.int64)
        """A node for each exact army."""
        self.roots[:, LEFT : layout.live] = np.reshape(armies, (len(armies), len(squads)))
        self.roots[:, TO_PLACE] = self.roots[:, LEFT : layout.live].sum(axis=1)
        self.roots[:, ORDERED] = len(tables.ranks) > 1
        self.roots[:, SCORE] = NO_SCORE
        self.roots[:, layout.live : layout.pieces] = pack(live)

    def pieces(self, node: Words) -> Words:
        return node[self.layout.pieces : self.layout.pieces + node[PLACED]]

    def placement(self, node: Words) -> Placement:
        return self.numbering.placement(self.pieces(node))

    def _pieces_of(self, placements: list[Placement]) -> Words:
        number = {
            (at, squad.kind): i * self._span + at
            for i, squad in enumerate(self.squads)
            for at in squad.squares
        }
        return np.array(
            [[number[item] for item in p.items() if item in number] for p in placements], dtype=np.int64
        )

    def joined(self, firsts: list[Placement], seconds: list[Placement]) -> Words:
        """A full node for each of the first placements with each of the second."""
        first, second = self._pieces_of(firsts), self._pieces_of(seconds)
        nodes = np.zeros((len(first), len(second), self.layout.occupied), dtype=np.int64)
        placed = first.shape[1] + second.shape[1]
        nodes[..., PLACED], nodes[..., SCORE] = placed, NO_SCORE
        pieces = nodes[..., self.layout.pieces :]
        pieces[..., : first.shape[1]], pieces[..., first.shape[1] : placed] = first[:, None], second
        return nodes.reshape(-1, self.layout.occupied)

    def list_classes(self, nodes: Words, listing: Listing) -> None:
        pieces = nodes[:, self.layout.pieces :]
        listing.add_classes(
            self.numbering, np.where(np.arange(pieces.shape[1]) < nodes[:, [PLACED]], pieces, -1)
        )
