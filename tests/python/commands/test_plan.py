"""A plan, checked by `estimate`, and the profiles that it reads."""

import re
import shlex

import pytest

import llmsim

JOB = {"model": "llama-3.1-8b", "isl": 2000, "osl": 250}
LIMITS = {"max_ttft": "500ms", "min_tok_s_per_user": 60, "gpus": 2}


def plan(system="h200-sxm", **need):
    return llmsim.plan(system=system, **JOB, **LIMITS, **need)


@pytest.mark.parametrize("mode", ["aggregated", "disaggregated"])
def test_a_fleet_fills_its_servers_and_meets_its_limits(mode):
    for fleet in plan(["h100", "b200"], requests_per_s=300, headroom="20%", mode=mode).fleets:
        assert fleet.requests_per_s == pytest.approx(360)
        assert fleet.gpus_used == fleet.gpus == 8 * fleet.servers
        point = llmsim.estimate(fleet)
        assert point.gpus == fleet.gpus
        assert point.ttft_ms <= 500 and point.tok_s_per_user >= 60


@pytest.mark.parametrize("engine", ["vllm", "roofline"])
def test_the_first_screen_names_the_formats_and_the_engine(engine):
    text = " ".join(plan(requests_per_s=5, engine=engine, kv_cache="fp8").to_text().split())
    assert f"KV cache fp8. Engine: {engine}. --details adds" in text


def test_more_load_never_costs_less():
    costs = [plan(requests_per_s=3**n).best.usd_per_month for n in range(7)]
    assert costs == sorted(costs)
    assert costs[0] == pytest.approx(8 * 730 * llmsim.tco("h200-sxm").usd_per_gpu_hour, rel=0.04)


def test_a_budget_and_a_power_cap_hold():
    assert 90_000 < plan(budget="100k").best.usd_per_month <= 100_000
    assert 180 < plan(power_cap="200kW").best.kw <= 200
    with pytest.raises(llmsim.InfeasibleError, match="use --budget"):
        plan(budget=100)


def test_the_printed_command_gives_the_fleets_figures(cli, named_system):
    system = named_system("our $cluster")
    answer = cli.json(
        "plan --model llama-3.1-8b --isl 2k --osl 256 --weights fp8 --max-ttft 1s --budget 50k",
        *("--set", "gpu.hbm_bandwidth=3 TB/s", "--system", "gb200", system),
    )
    best = answer["best"]
    assert answer["fleets"] == [best]  # A rack is beyond the budget.
    point = cli.json("", *shlex.split(best["estimate_command"].replace("\\\n", ""))[1:])
    assert (point["system"], point["gpus"]) == ("our $cluster", best["gpus_used"])
    assert point["output_tok_s_per_gpu"] == pytest.approx(best["output_tok_s_per_gpu"])


@pytest.mark.parametrize(
    "text",
    [
        "requests_per_s\n0\n12.5\n300\n",
        "\ufeffHour,Requests per s\r\n0,0\r\n1,12.5\r\n2,300\r\n\r\n",
        "Our load\nhour;requests_per_s\n0;0\n1;12,5\n2;300\n",
    ],
)
def test_a_profile_is_sized_for_its_peak_and_rented_by_the_hour(tmp_path, text):
    path = tmp_path / "load.csv"
    path.write_text(text)
    prices = {"input_price": 1, "output_price": 4}
    fleet = plan(profile=path, **prices).best
    steady = plan(requests_per_s=300).best
    assert fleet == plan(profile=[0, 12.5, 300], **prices).best
    # The same servers, which draw less in the quiet hours.
    assert 0.96 * steady.usd_per_month < fleet.usd_per_month < steady.usd_per_month
    assert fleet.capital_usd == steady.capital_usd
    assert fleet.rental_usd_per_month < steady.rental_usd_per_month
    # A request costs (2,000 x 1 + 250 x 4) / 1e6 dollars.
    assert fleet.api_usd_per_month == pytest.approx(0.003 * 312.5 / 3 * 3600 * 730)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hour,requests_per_s\n0,1\n1,-2\n", "load.csv:3: requests_per_s: '-2'"),
        ("hour,requests_per_s\n0,nan\n", "load.csv:2: requests_per_s: 'nan'"),
        ("hour,requests_per_s\n0\n", "load.csv:2: requests_per_s: ''"),
        ("requests_per_s\n1,200\n", "load.csv:2: the row has more cells"),
        ("hour,load\n0,1\n", "load.csv: needs a column requests_per_s"),
        ("", "load.csv: is empty"),
    ],
)
def test_a_bad_profile_is_refused_by_its_line(tmp_path, text, message):
    (tmp_path / "load.csv").write_text(text)
    with pytest.raises(llmsim.InputError, match=re.escape(message)):
        plan(profile=tmp_path / "load.csv")
