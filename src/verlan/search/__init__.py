"""Search over whole corpora of analysed posts: matches, concordances, tallies and rates."""

from verlan.search.counts import rates, tally
from verlan.search.listing import CONTEXT, Report, concordance, listing
from verlan.search.query import Query

__all__ = ["CONTEXT", "Query", "Report", "concordance", "listing", "rates", "tally"]
