"""A planner for `lockstep fuzz --subject 'python3 examples/subject.py'`.

It reads one scenario a line and answers each with who reads which rows. Put your own in `plan`.
"""

import json
import sys
from collections import defaultdict
from typing import Any


def held(cards: int, player: int, players: int, hand: int = 1) -> int:
    """What a player holds once the cards are dealt in turn, `hand` at a time."""
    rounds, rest = divmod(cards, players * hand)
    return rounds * hand + min(hand, max(0, rest - player * hand))


def plan(job: dict[str, Any]) -> list[list[list[list[int]]]]:
    """rank -> worker -> [source, start, end]"""
    rows, batch = job["rows"], job["batch_size"]
    ranks, workers = job["world_size"], job["num_workers"]
    threshold = batch if job["drop_last"] else job["min_batch_size"]

    # The poorest rank decides whether all drop what is over their last full batch.
    fewest = sum(rows) // ranks
    short = fewest % batch
    trims = job["mode"] != "predict" and (
        short == 0 or job["mode"] == "train" and short < threshold
    )
    quota = fewest - short if trims else fewest + 1

    next_row = [0] * len(rows)
    intervals = []
    for rank in range(ranks):
        readers: list[list[list[int]]] = [[] for _ in range(workers)]
        before = taken = 0
        for source, size in enumerate(rows):
            share = held(before + size, rank, ranks) - held(before, rank, ranks)
            start, until = next_row[source], min(quota, taken + share)
            for worker, reader in enumerate(readers):
                count = held(until, worker, workers, batch) - held(taken, worker, workers, batch)
                if count:
                    reader.append([source, start, start + count])
                    start += count
            next_row[source] += share
            before, taken = before + size, until
        intervals.append(readers)
    return intervals


def plan_rest(job: dict[str, Any]) -> list[list[list[list[int]]]]:
    """After a resume, each stretch of rows between those consumed is planned as a source."""
    consumed: dict[int, list[int]] = defaultdict(list)
    for source, start, end in job["consumed"]:
        consumed[source] += [start, end]
    stretches: list[tuple[int, int, int]] = []
    for source, rows in enumerate(job["rows"]):
        bounds = [0, *consumed[source], rows]
        stretches += [
            (source, start, end)
            for start, end in zip(bounds[::2], bounds[1::2], strict=True)
            if start < end
        ]
    intervals = plan(job | {"rows": [end - start for _, start, end in stretches]})
    for interval in (each for rank in intervals for worker in rank for each in worker):
        source, start, _ = stretches[interval[0]]
        interval[:] = source, start + interval[1], start + interval[2]
    return intervals


if __name__ == "__main__":
    for job in map(json.loads, sys.stdin):
        print(
            json.dumps({"intervals": (plan_rest if "consumed" in job else plan)(job)}), flush=True
        )
