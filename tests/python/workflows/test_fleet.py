"""`fleet`: against `plan`, against brute force, and against arithmetic by hand."""

import functools
import itertools
import json
import math
import random
import re
from pathlib import Path

import pytest
import yaml

import llmsim
from llmsim.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DOCS = Path(__file__).resolve().parents[3] / "docs/fleets.md"
CHAT = {"model": "llama-3.1-8b", "isl": 2000, "osl": 300, "max_ttft": "2 s", "gpus": 1}
PLAIN = {
    "costs.usd_per_gpu_hour": 2,
    "costs.rental_usd_per_gpu_hour": 4,
    "costs.cost_of_capital": 0,
}
RUN = {"model": "llama-3.1-8b", "seq_len": 2048, "global_batch": 64, "tp": 1, "pp": 1, "cp": 1}


def question(months=3, load=None, **keys):
    chat = CHAT | (load or {"requests_per_s": 130})
    return {"months": months, "systems": ["h200-sxm"], "services": {"chat": chat}} | keys


def owned(plan, system="h200-sxm"):
    return [month.owned[system] for month in plan.months]


@functools.cache
def gpus_for(rate, system="h200-sxm"):
    return llmsim.plan(system=system, requests_per_s=rate, **CHAT).best.gpus


def test_the_manuals_example_owns_the_base_and_rents_the_peak():
    text = re.search(r"# base-and-peak.yaml\n(.*?)```", DOCS.read_text(), re.S)[1]
    plan = llmsim.fleet(yaml.safe_load(text))
    assert (gpus_for(130), gpus_for(400)) == (16, 40)
    assert {(m.owned["h200-sxm"], m.rented["h200-sxm"]) for m in plan.months} == {(16, 24)}
    costs = [plan.present_usd, *(other.present_usd for other in plan.alternatives)]
    assert costs == pytest.approx([490_560, 700_800, 770_880])
    assert all(f"${usd:,.0f} |" in DOCS.read_text() for usd in costs)
    tokens = (0.75 * 130 + 0.25 * 400) * 300 * 3600 * 8760
    assert plan.services[0].usd_per_m_output_tokens == pytest.approx(490_560e6 / tokens)
    assert [q.cash_usd for q in plan.quarters] == pytest.approx([490_560 / 4] * 4)


@pytest.mark.parametrize(("hours", "bought"), [(11, 16), (13, 40)])
def test_the_peak_is_bought_above_the_break_even_utilisation(hours, bought):
    load = {"profile": [400] * hours + [130] * (24 - hours)}
    assert owned(llmsim.fleet(question(1, load, set=PLAIN))) == [bought]


@pytest.mark.parametrize(
    "keys",
    [
        CHAT | {"requests_per_s": 900, "headroom": "20%"},
        CHAT | {"requests_per_s": 200, "p99_ttft": "250 ms"},
        CHAT | {"model": "llama-3.3-70b", "weights": "fp8", "gpus": 8, "requests_per_s": 100},
    ],
)
def test_one_steady_service_agrees_with_plan(keys):
    planned = llmsim.plan(system="h200-sxm", **keys).best
    plan = llmsim.fleet(question(1, keys, rent=False, demand_error=0))
    assert abs(owned(plan)[0] - planned.gpus) <= max(8, planned.gpus / 10)
    assert plan.present_usd / owned(plan)[0] == pytest.approx(
        planned.usd_per_month / planned.gpus, rel=0.05
    )


@pytest.mark.parametrize("seed", range(2))
def test_it_equals_brute_force(seed):
    """Two services that each keep to a system, over three months, with one budget for both."""
    pick = random.Random(seed)
    systems, rate = ("h100-sxm", "h200-sxm"), 0.12
    peaks = {system: [pick.choice((40, 130, 200)) for _ in range(3)] for system in systems}
    need = {system: [gpus_for(r, system) // 8 for r in peaks[system]] for system in systems}
    rental = {system: pick.uniform(2, 4) for system in systems}
    costs = {system: llmsim.tco(system, set={"costs.cost_of_capital": rate}) for system in systems}
    budget = 3.5 * 8 * costs["h200-sxm"].capital_usd_per_gpu

    def schedules(system):
        for bought in itertools.product(range(4), repeat=3):
            held = list(itertools.accumulate(bought))
            hourly = (
                n * costs[system].usd_per_gpu_hour + max(0, wanted - n) * rental[system]
                for n, wanted in zip(held, need[system], strict=True)
            )
            present = sum(8 * 730 * usd / (1 + rate / 12) ** m for m, usd in enumerate(hourly, 1))
            yield present, 8 * held[-1] * costs[system].capital_usd_per_gpu

    pairs = itertools.product(*map(schedules, systems))
    least = min(a[0] + b[0] for a, b in pairs if a[1] + b[1] <= budget)
    file = {
        "months": 3,
        "systems": systems,
        "capital_per_year": budget,
        "set": {"costs.cost_of_capital": rate},
        "supply": {s: {"set": {"costs.rental_usd_per_gpu_hour": rental[s]}} for s in systems},
        "services": {s: CHAT | {"system": s, "forecast": peaks[s]} for s in systems},
    }
    assert llmsim.fleet(file).present_usd == pytest.approx(least)


@pytest.mark.parametrize("seed", range(2))
def test_more_options_never_cost_more_and_more_demand_never_less(seed):
    pick = random.Random(seed)
    load = {"profile": [pick.uniform(20, 150), pick.uniform(150, 400)], "monthly_growth": "20%"}
    file = question(2, load, rent=False)
    options = [
        {"rent": True},
        {"reserved_discount": "60%", "reserved_months": 1},
        {"systems": ["h200-sxm", "mi300x"]},
        {"services": {"chat": CHAT | load | {"input_price": 0.02, "output_price": 0.05}}},
    ]
    pick.shuffle(options)
    files = itertools.accumulate(options, dict.__or__, initial=file)
    costs = [llmsim.fleet(each).present_usd for each in files]
    assert all(b <= a * (1 + 1e-6) for a, b in itertools.pairwise(costs))
    assert costs[-1] < costs[0]

    rates = sorted(pick.uniform(10, 900) for _ in range(5))
    costs = [llmsim.fleet(question(1, {"requests_per_s": rate})).present_usd for rate in rates]
    assert costs == sorted(costs)
    assert costs[0] < costs[-1]


def test_the_present_cost_is_the_cash_less_what_is_left():
    plan = llmsim.fleet(question(6, {"forecast": [130] * 3 + [400] * 3}, yearly_price_fall="30%"))
    step = 1 + 0.065 / 12
    cash = sum(
        m.capital_usd / step ** (m.month - 1) + (m.cash_usd - m.capital_usd) / step**m.month
        for m in plan.months
    )
    assert plan.present_usd == pytest.approx(cash - plan.worth_left_usd / step**6)
    first, later = (order.capital_usd / order.gpus for order in plan.orders)
    server = 277_898 * 0.76 / 8
    assert first - later == pytest.approx(server * (1 - 0.7**0.25), rel=1e-3)


def test_rentals_bridge_a_lead_time_and_old_gpus_retire():
    have = {"h200": {"gpus": 8, "age_months": 57}}
    plan = llmsim.fleet(question(4, have=have, lead_months=2))
    assert owned(plan) == [8, 8, 16, 16]
    assert plan.alternatives[0].present_usd == pytest.approx(plan.present_usd)
    assert [month.rented["h200-sxm"] for month in plan.months] == [8, 8, 0, 0]
    assert {(o.action, o.order_month, o.month, o.gpus) for o in plan.orders} == {
        *(("buy", 1, 3, 8), ("buy", 2, 4, 8), ("retire", 4, 4, 8))
    }


def test_a_plan_that_only_owns_is_the_all_own_one_though_that_search_runs_out_of_time(monkeypatch):
    from llmsim._workflows.fleet import cases

    def only_the_plan(program, effort, solve=cases.solve):
        if program.case != cases.Case():
            raise cases.OutOfTimeError
        return solve(program, effort)

    monkeypatch.setattr(cases, "solve", only_the_plan)
    plan = llmsim.fleet(question(set=PLAIN))
    # 16 GPUs at $2 for three months of 730 hours.
    assert [other.present_usd for other in plan.alternatives] == [pytest.approx(70_080), None]


def test_a_reservation_is_paid_for_its_whole_term():
    terms = {"h200-sxm": {"buy": False, "reserved_usd_per_gpu_hour": 3, "reserved_months": 2}}
    plan = llmsim.fleet(question(3, {"forecast": [400, 130, 0]}, set=PLAIN, supply=terms))
    assert plan.present_usd == pytest.approx(730 * (16 * 3 * 2 + 24 * 4))


def test_services_share_gpus_at_different_hours(tmp_path):
    rows = (f"{m // 60}:{m % 60:02},{400 * (m >= 720)}\n" for m in range(0, 1440, 30))
    (tmp_path / "late.csv").write_text("time,rps\n" + "".join(rows))
    services = {
        "early": CHAT | {"profile": [400] * 12 + [0] * 12},
        "late": CHAT | {"profile": tmp_path / "late.csv"},
    }
    file = question(1, services=services, rent=False)
    assert owned(llmsim.fleet(file)) == [40]
    assert owned(llmsim.fleet(file | {"periods": 1})) == [gpus_for(800)]


def test_an_api_takes_a_load_too_small_for_a_server():
    plan = llmsim.fleet(question(1, {"requests_per_s": 1, "input_price": 1, "output_price": 2}))
    assert plan.months[0].api_usd == pytest.approx(730 * 3600 * (2000 + 2 * 300) / 1e6)
    assert (owned(plan), plan.services[0].api_share) == ([0], pytest.approx(1))


def test_a_trace_gives_a_service_its_lengths_and_its_rate(tmp_path):
    rows = "".join(f"{n / 4},1000,50\n" for n in range(41))
    (tmp_path / "trace.csv").write_text(f"arrival_s,isl,osl\n{rows}")
    service = {"model": "llama-3.1-8b", "gpus": 1, "trace": "trace.csv"}
    (tmp_path / "f.yaml").write_text(json.dumps(question(1, version=1, services={"a": service})))
    tokens = llmsim.fleet(tmp_path / "f.yaml").services[0].output_tokens
    assert tokens == pytest.approx(4 * 50 * 730 * 3600, rel=0.03)


def test_a_training_run_takes_idle_gpus_before_its_deadline():
    run = RUN | {"tokens": "200B", "gpus": 16, "deadline": 4}
    file = question(4, {"forecast": [130, 0, 0, 130]}, have={"h200-sxm": 16})
    plan = llmsim.fleet(file | {"training": {"tune": run}})
    (placed,) = plan.training
    days = llmsim.train(system="h200-sxm", tokens="200B", gpus=16, **RUN).failures.days
    assert placed.days == pytest.approx(days)
    assert placed.last_month - placed.first_month + 1 == math.ceil(days / (365 / 12))
    assert 2 <= placed.first_month <= placed.last_month <= 3
    assert (plan.capital_usd, sum(month.rental_usd for month in plan.months)) == (0, 0)
    with pytest.raises(llmsim.InfeasibleError, match=r"deadline.*for tune, 16 GPUs take"):
        llmsim.fleet(file | {"training": {"tune": run | {"tokens": "20T"}}})


def test_a_run_without_gpus_gets_enough_for_its_deadline():
    file = question(2, services=None, training={"tune": RUN | {"tokens": "400B", "deadline": 1}})
    (placed,) = llmsim.fleet(file).training
    half = llmsim.train(system="h200-sxm", tokens="400B", gpus=placed.gpus // 2, **RUN)
    assert placed.days <= 365 / 12 < half.failures.days


def test_being_wrong_costs_idle_gpus_one_way_and_rentals_the_other():
    file = question(1, {"requests_per_s": 400}, set=PLAIN, demand_error="50%")
    low, high, _, _ = llmsim.fleet(file).risks
    assert low.regret_usd == pytest.approx((40 - gpus_for(200)) * 2 * 730)
    assert high.regret_usd == pytest.approx((gpus_for(600) - 40) * (4 - 2) * 730)
    large = llmsim.fleet(question(1, {"requests_per_s": 4000}, set=PLAIN))
    _, _, slow, fast = large.risks
    assert slow.present_usd > fast.present_usd == large.present_usd > fast.hindsight_usd
    short = llmsim.fleet(file | {"rent": False}).risks[1]
    assert (short.regret_usd, short.first_short_month) == (None, 1)
    served = llmsim.plan(have="h200-sxm=40", **CHAT).best.peak_requests_per_s
    assert short.unserved_share == pytest.approx(1 - served / 600, abs=0.03)


@pytest.mark.parametrize(
    ("keys", "limit", "month", "fix"),
    [
        ({"power_cap": "30 kW"}, "power_cap", 3, "31 kW"),  # 40 x 1.37 kW x 1.1 is 60.3.
        ({"capital_per_year": "1M"}, "capital_per_year", 3, "raise it by"),
        ({"lead_months": 1}, "lead_months", 1, "allow renting"),
        ({"supply": {"h200-sxm": {"available": 2}}}, "supply", 1, "available"),
        (
            {"buy": False, "supply": {"h200-sxm": {"rent": True, "max_rented_gpus": 16}}},
            *("max_rented_gpus", 3, "24 GPUs"),
        ),
    ],
)
def test_no_plan_names_the_limit_and_the_month(keys, limit, month, fix):
    with pytest.raises(llmsim.InfeasibleError) as caught:
        llmsim.fleet(question(4, {"forecast": [130, 130, 400, 400]}, rent=False, **keys))
    assert caught.value.limit == limit
    assert re.search(rf"month {month}\b", caught.value.reason)
    assert fix in caught.value.fix


def test_old_gpus_may_give_up_their_power():
    file = question(1, {"requests_per_s": 400}, rent=False, power_cap="61 kW")
    with pytest.raises(llmsim.InfeasibleError):
        llmsim.fleet(file | {"have": {"a100-sxm": 64}})
    plan = llmsim.fleet(file | {"have": {"a100-sxm": {"gpus": 64, "retire_early": True}}})
    assert plan.months[0].kw <= 61
    assert ("retire", "a100-sxm") in {(order.action, order.system) for order in plan.orders}


def test_a_large_problem_is_rounded_to_a_plan_that_fits():
    day = [3000 + 1500 * math.sin(hour / 4) for hour in range(24)]
    services = {
        name: CHAT | {"profile": day[shift:] + day[:shift], "monthly_growth": "3%"}
        for name, shift in (("a", 0), ("b", 5))
    }
    plan = llmsim.fleet(question(26, services=services, systems=["h200-sxm", "b200-sxm"]))
    assert plan.gap <= 0.01
    assert plan.present_usd <= min(other.present_usd for other in plan.alternatives)
    for month in plan.months:
        assert month.peak_gpus <= sum(month.owned.values()) + sum(month.rented.values()) + 1e-3
        assert all(gpus % 8 == 0 for gpus in (*month.owned.values(), *month.rented.values()))


def test_a_month_is_deployed_at_its_own_load(tmp_path):
    file = question(2, {"forecast": [130, 400]})
    plan = llmsim.fleet(file, deploy=tmp_path / "out", month=2)
    folder = tmp_path / "out/chat-on-h200-sxm"
    assert str(folder / "serve.sh") in plan.deployment_files
    started = llmsim.estimate(scenario=folder / "llmsim-prediction.yaml")
    assert started.requests_per_s == pytest.approx(400)
    assert started.gpus <= 40
    assert llmsim.replay(started).ttft_ms.mean <= 2000
    with pytest.raises(llmsim.InputError, match="never replaced"):
        plan.deploy(tmp_path / "out", month=1)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("month=3", "months"),
        ("months=0", "months"),
        ("have={h300: 8}", "unknown system"),
        ("supply={b200-sxm: {rent: false}}", "not under systems"),
        ("have={h200-sxm: {gpus: 8, age_months: 60}}", "past a life of 60 months"),
        ("power_cap=5", "power_cap"),
        ("capital_per_year=[]", "0 of the plan's 1 years"),
        ("services.chat.requests_per_s=null", "has no load"),
        ("services.chat.forecast=[1]", "leave out requests_per_s"),
        ("services.chat.monthly_growth=4", "monthly_growth"),
        ("services.chat.budget=1M", "whole fleet"),
        ("services.chat.dp=2", "chooses its workers"),
        ("services.chat.model=nonesuch", "services.chat"),
        ("services.chat.isl=null", "isl"),
        ("capital_per_year=[5,000,000]", "a comma in this list may be part of a number"),
        (f"have={{h200-sxm: {[8] * 101}}}", "more than 100 lots"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, capsys, change, said):
    (tmp_path / "f.yaml").write_text(json.dumps(question(version=1)))
    assert main(["fleet", str(tmp_path / "f.yaml"), "--set", f"fleet.{change}"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


@pytest.mark.parametrize("load", [{"profile": [1e-320, 0]}, {"forecast": [0, 1e-320, 0]}])
def test_a_load_that_is_too_small_to_price_is_refused(load):
    with pytest.raises(llmsim.InputError, match="needs a rate of 1e-06 or more"):
        llmsim.fleet(question(load=load))


def test_a_fleet_that_is_too_large_is_refused_before_it_is_sized(tmp_path):
    daily = CHAT | {"profile": list(range(24))}
    services = {f"s{n}": daily for n in range(87)}
    with pytest.raises(llmsim.InputError, match="is 87 x 1 x 120 x 24, and may be 250,000 at most"):
        llmsim.fleet(question(120, services=services, periods=24))

    (path := tmp_path / "load.csv").write_text("time,rps\n0:00:00,1\n0:00:02,2\n")
    with pytest.raises(llmsim.InputError, match=r"a\.profile: .* steps of 2 s, it has over 40,000"):
        llmsim.fleet(question(services={"a": daily, "b": CHAT | {"profile": path}}))
