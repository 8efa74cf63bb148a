"""How long and in what way the STGNN is trained. Imports no torch, so pages can use it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    scenarios: int
    steps: int
    learning_rate: float
    fine_tunes: bool  # or else it starts from nothing
    held_out_scenarios: int
    held_out_runs: int
    runs: int = 32  # of the simulator, for each target. Noise averages out, so more scenarios beat more runs
    dropout: float = 0.0
    as_the_paper: bool = False  # Adam with stepped decay, L2 and early stopping, in place of Muon with linear decay
    most_nodes: int = 2_000

    @property
    def seconds(self) -> float:
        """On one core."""
        return 10 + 0.05 * self.scenarios + 0.35 * self.steps + self.held_out_scenarios * self.held_out_runs / 500


RECIPES = {
    "quick": Recipe(400, 120, 1e-4, True, held_out_scenarios=80, held_out_runs=128),
    "full": Recipe(6_000, 4_500, 1.5e-2, False, held_out_scenarios=200, held_out_runs=256),
    # 100 epochs of its 100 scenarios, at about 16 steps an epoch.
    "paper": Recipe(100, 1_600, 1e-3, False, held_out_scenarios=80, held_out_runs=128, dropout=0.3, as_the_paper=True),
    "smoke": Recipe(4, 3, 1e-4, True, held_out_scenarios=4, held_out_runs=16, runs=8, most_nodes=40),
}
