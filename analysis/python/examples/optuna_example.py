#!/usr/bin/env python3
"""Lets Optuna look for the fastest GPU within an area budget, on all cores.

    optuna_example.py [WORKLOAD] [--area MM2] [--trials N]

It shows how to put warpfarm under an optimiser of your own. A job's `search` needs no code, and leaves a result file.
"""

import argparse

import optuna
import warpfarm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", nargs="?", default="saxpy", help="a built-in kernel, a kernel file or a trace")
    parser.add_argument("--area", type=float, default=400, metavar="MM2")
    parser.add_argument("--trials", type=int, default=100, metavar="N")
    options = parser.parse_args()
    workload = warpfarm.Workload(options.workload)

    def time_us(trial: optuna.Trial) -> float:
        point = warpfarm.simulate(
            workload,
            arch="v100",
            sms=trial.suggest_int("sms", 4, 128, log=True),
            schedulers=trial.suggest_int("schedulers", 1, 4),
            threads_per_sm=trial.suggest_int("threads_per_sm", 256, 2048, step=256),
            dram_gbps=trial.suggest_int("dram_gbps", 100, 3000, log=True),
            policy=trial.suggest_categorical("policy", ["gto", "lrr"]),
        )
        if point["status"] != "ok" or point["area_mm2"] > options.area:
            raise optuna.TrialPruned
        trial.set_user_attr("area_mm2", point["area_mm2"])
        return float(point["time_us"])

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="minimize")
    study.optimize(time_us, n_trials=options.trials, n_jobs=-1)  # threads, which share the one workload
    if not study.get_trials(states=[optuna.trial.TrialState.COMPLETE]):
        raise SystemExit(f"no design that was tried runs within {options.area:g} mm2")
    best = study.best_trial
    print(
        f"{best.value:.6g} us on {best.user_attrs['area_mm2']:.0f} mm2:", *(f"{k}={v}" for k, v in best.params.items())
    )


if __name__ == "__main__":
    try:
        main()
    except warpfarm.Error as error:
        raise SystemExit(error) from None
