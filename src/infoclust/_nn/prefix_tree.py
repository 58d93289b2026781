"""Merge queries that start alike, so that each shared prefix is decoded once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from infoclust._nn.backend import Tokens


@dataclass
class PrefixTree:
    """A node is a prefix that some query continues; an edge is one token of one query.

    Attributes
    ----------
    tokens : (nodes,) the decoder's input at each node.
    depths : (nodes,) the length of each node's prefix.
    visible : (nodes, nodes) True where the column is the row or one of its ancestors.
    edges : (3, edges) for each query token: its query, the node that predicts it, its id.
    """

    tokens: Tensor
    depths: Tensor
    visible: Tensor
    edges: Tensor


def prefix_trees(
    queries: Sequence[Tokens], start: int, device: torch.device, max_nodes: int = 96
) -> Iterator[PrefixTree]:
    """Share `queries` among trees of about `max_nodes` nodes, each rooted at the token `start`.

    Attention inside a tree costs the square of its size, so many small trees beat one
    large one. Sorting the queries first keeps common prefixes in the same tree.

    >>> (tree,) = prefix_trees([(5, 6, 7), (5, 6, 8), (5, 9)], 0, torch.device("cpu"))
    >>> tree.tokens.tolist()
    [0, 5, 6]
    """
    nodes: dict[Tokens, int] = {}
    edges: list[tuple[int, int, int]] = []

    def finish() -> PrefixTree:
        visible = torch.eye(len(nodes), dtype=torch.bool)
        for prefix, node in nodes.items():
            visible[node] |= visible[nodes[prefix[:-1]]].clone()
        return PrefixTree(
            tokens=torch.tensor([p[-1] if p else start for p in nodes], device=device),
            depths=torch.tensor([len(p) for p in nodes], device=device),
            visible=visible.to(device),
            edges=torch.tensor(edges, device=device).T,
        )

    for query, j in sorted((query, j) for j, query in enumerate(queries)):
        if len(nodes) >= max_nodes and query[:-1] not in nodes:
            yield finish()
            nodes, edges = {}, []
        for depth, token in enumerate(query):
            edges.append((j, nodes.setdefault(query[:depth], len(nodes)), token))
    yield finish()
