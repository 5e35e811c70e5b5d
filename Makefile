# Each target sets up the private environment in .env/ on first use. ARGS goes to its command.
TEST_PARTS = test-ros test-robot test-rest test-models test-wifi-stack
.PHONY: demo test $(TEST_PARTS) lint bench env schema

# These run as on a robot: Ubuntu 24.04's Python and libraries, with no torch and no Gazebo.
ROBOT_TESTS = tests/on_robots tests/deployment tests/test_scenario.py tests/disaster/test_links.py
MODEL_TESTS = tests/access tests/disaster tests/field tests/papers tests/roaming tests/site tests/warehouse
TIMINGS = interfaces.py commands.py allocators.py round_trip.py gazebo_speed.py \
	stuck_robots.py "thousand.py disaster" "thousand.py warehouse" "thousand.py wifi" \
	"thousand.py cellular" attached_fleet.py relay.py "report.py --scenario warehouse" \
	map_speed.py "wifi_ns3.py --loop" cellular_ns3.py

demo:  # ground robots and drones in Gazebo, served by the trained MP-DQN
	@scripts/env iort run disaster $(ARGS)

test: env  # two parts at a time, the longest first
	@$(MAKE) --no-print-directory --jobs 2 --keep-going --output-sync $(TEST_PARTS)

test-ros:
	@scripts/env scripts/offline pytest tests/ros

test-robot:  # its loops are compiled without optimising, to save time
	@CFLAGS=-O0 scripts/env --robot scripts/offline pytest $(ROBOT_TESTS)

test-models:
	@scripts/env scripts/offline pytest $(MODEL_TESTS)

test-rest:
	@scripts/env scripts/offline pytest \
		$(addprefix --ignore ,$(MODEL_TESTS) tests/on_robots tests/ros tests/wifi_stack)

test-wifi-stack:
	@scripts/env scripts/offline pytest tests/wifi_stack

lint:
	@scripts/env ruff check .
	@scripts/env ruff format --check .
	@scripts/env mypy
	@scripts/env lint-imports

bench:  # about 20 minutes, on a machine with nothing else to do
	@scripts/env python benchmarks/environments.py
	@scripts/env scripts/offline bash -ec 'cd benchmarks; for each in $(TIMINGS); do python $$each; done'

env:
	@scripts/env

schema:  # after a scenario key has changed
	@scripts/env python scripts/write_schema.py
