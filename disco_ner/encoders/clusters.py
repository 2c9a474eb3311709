"""A stand-in for Brown clusters: a binary tree over word vectors."""

import warnings

import numpy as np

from disco_ner.encoders.vectors import Vectors


def cluster_paths(vectors: Vectors, clusters: int) -> list[str]:
    """Each word's path from the root, in 0s and 1s.

    The leaves are k-means clusters, joined by Ward's method.
    """
    from sklearn.cluster import MiniBatchKMeans, ward_tree
    from sklearn.preprocessing import normalize

    leaves = min(clusters, len(vectors.words) // 2)
    if leaves < 2:
        return [""] * len(vectors.words)
    with warnings.catch_warnings(action="ignore"):  # fewer distinct vectors than leaves do no harm
        means = MiniBatchKMeans(leaves, n_init=1, batch_size=4096, random_state=0).fit(
            normalize(vectors.table - np.mean(vectors.table, axis=0))
        )
    joins = ward_tree(means.cluster_centers_)[0]
    paths = {2 * leaves - 2: ""}
    for number in reversed(range(leaves - 1)):
        for bit, child in enumerate(joins[number]):
            paths[int(child)] = paths[leaves + number] + str(bit)
    return [paths[int(leaf)] for leaf in means.labels_]
