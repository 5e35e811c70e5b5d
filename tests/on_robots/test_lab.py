import numpy as np
import psutil


def test_slow_noisy_robots_work_the_warehouse_without_contact(make_site):
    site = make_site("lab")
    for name in site.robots:
        site.start_base(name, "--noise", 0.1)
        site.start_on_board(name)
    site.start_station()
    site.start_listener()
    site.until(lambda: {row["robot"] for row in site.rows()} == site.robots.keys())
    site.wait_slots(10)
    assert [site.trace(name, "command") for name in site.robots] == [[]] * 4

    def tasks_done():
        return max((sum(each) for _, *each in site.trace("listener", "tasks_done")), default=0)

    def driven_m(name):
        place_m = np.array(site.trace(name, "place_m"))[:, 1:]
        return np.linalg.norm(np.diff(place_m, axis=0), axis=1).sum()

    site.arm("motion", site.robots)
    site.until(lambda: tasks_done() >= 2 and min(map(driven_m, site.robots)) > 2, limit_s=300)
    assert site.end_station()["tasks_done"] >= 2
    node = psutil.Process(site.on_board["tb_1"].pid)
    assert [part.path for part in node.memory_maps() if "scipy" in part.path] == []
    traces = [np.array(site.trace(name, "place_m")) for name in site.robots]
    time_s = traces[0][:, 0]
    place_m = np.array(
        [
            complex(*robot.start_m) + np.interp(time_s, trace[:, 0], trace[:, 1:] @ (1, 1j))
            for robot, trace in zip(site.robots.values(), traces, strict=True)
        ]
    )
    apart_m = np.abs(place_m[:, None] - place_m)[~np.eye(4, dtype=bool)]
    assert apart_m.min() > 2 * 0.22
