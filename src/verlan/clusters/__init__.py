"""Brown word clusters: learning them from text, and looking words up in them."""

from verlan.clusters.brown import ClusterSettings, brown_clusters
from verlan.clusters.paths import Clusters, fold

__all__ = ["ClusterSettings", "Clusters", "brown_clusters", "fold"]
