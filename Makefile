# Each target sets up the private environment in .env/ on first use. ARGS goes to its command.
.PHONY: demo test lint env schema

demo:  # ground robots and drones in Gazebo, served by the trained MP-DQN
	@scripts/env iort run disaster $(ARGS)

test:
	@scripts/env scripts/offline pytest $(ARGS)

lint:
	@scripts/env ruff check .
	@scripts/env ruff format --check .
	@scripts/env mypy

env:
	@scripts/env

schema:  # after a scenario key has changed
	@scripts/env python scripts/write_schema.py
