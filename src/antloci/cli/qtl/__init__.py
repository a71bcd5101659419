"""`antloci qtl`."""

from antloci.cli.groups import LazyGroup

command = LazyGroup(
    "qtl",
    help="Map QTL in a cross, or plan one.",
    modules={
        "scan": ("antloci.cli.qtl.scan", "Scan the genome for one QTL at a time."),
        "pairs": ("antloci.cli.qtl.pairs", "Scan all pairs of positions, for epistasis."),
        "models": ("antloci.cli.qtl.models", "Search for the best models of several QTL."),
        "design": (
            "antloci.cli.qtl.design",
            "Find the size and marker spacing that a cross needs.",
        ),
    },
)
