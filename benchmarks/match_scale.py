"""The time and peak memory of matching 100,000 distinct tags to 5,000 labels."""

import random
import resource

import products
from harness import Timer, arguments, duration, header, row, scaled

import relatum

if __name__ == "__main__":
    given = arguments(__doc__).parse_args()
    rng, names, terms = random.Random(given.seed), [path[-1] for path in products.taxonomy()], set()
    words = " ".join(names).lower().replace("& ", "").split()
    while len(terms) < scaled(100_000):
        term = " ".join(rng.sample(words, rng.randint(1, 3)))
        terms.add(products.with_slip(term, rng) if rng.random() < 0.05 else term)
    with Timer() as timer:
        found = relatum.open(given.store).match(sorted(terms), rng.sample(names, scaled(5_000)))
    header("Terms", "Time", "Peak memory, with mapped files")
    row(
        f"{len(found):,}",
        duration(timer.seconds),
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB",
    )
