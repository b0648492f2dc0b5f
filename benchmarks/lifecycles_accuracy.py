"""How well the default and the paper's preset recover planted life cycles."""

import argparse

import numpy as np
from lifecycles_planted import OTHERS, bump, misplaced, plant, steady

import termtide as tt

SCENARIOS = {
    "six shapes": {},
    "no shifts": {"shift": 0},
    "shifts twice as wide": {"shift": 0.06},
    "scatter of 50% beyond sampling noise": {"scatter": 0.5},
    "shapes that vary within a cluster": {"variety": 0.25},
    "no totals": {"totals": False},
    "20 periods": {"periods": 20},
    "150 terms": {"terms": 150},
    "8 like peaks in a row": {"shapes": [bump(t, 0.06) for t in np.linspace(0.05, 0.95, 8)]},
    **{
        f"{k} other shapes, 60 periods": {"shapes": OTHERS[:k], "periods": 60}
        for k in (3, 5, 8, 10)
    },
}


def compare(seeds, **design):
    """By seed: the terms that the default and the preset misplace, and whether k is found."""
    rows = []
    for seed in range(seeds):
        table, truth = plant(seed, **design)
        k = int(truth.max()) + 1
        result = tt.cluster_lifecycles(table, seed=seed)
        paper = tt.cluster_lifecycles(
            table, preset="trevisani-tuzzi", clusters=k, cluster_range=k, seed=seed
        )
        errors = (misplaced(given.labels, truth) for given in (result.with_clusters(k), paper))
        rows.append((*errors, result.recommended == k))
    return np.transpose(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    print("| Planted | Misplaced by default | By preset | Ratio | Worst seed | Number found |")
    print("|---|---|---|---|---|---|")
    for name, design in SCENARIOS.items():
        default, preset, found = compare(seeds, **design)
        ratio, worst = default.sum() / max(preset.sum(), 1), (default / preset.clip(1)).max()
        print(
            f"| {name} | {default.mean():.0f} | {preset.mean():.0f} | {ratio:.2f} | {worst:.2f} "
            f"| {found.sum()} of {seeds} |",
            flush=True,
        )
    tables = [plant(seed, [steady], scatter=s)[0] for seed in range(seeds) for s in (0, 0.5)]
    clusters = sum(tt.cluster_lifecycles(table, cluster_range=2).k > 1 for table in tables)
    eras = sum(tt.find_eras(table).eras.height > 0 for table in tables)
    print(
        f"\nOf {len(tables)} tables of constant shares, {clusters} gave clusters and {eras} eras."
    )


if __name__ == "__main__":
    main()
