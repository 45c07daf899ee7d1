from tests.ui.walk.walker import walk


def test_a_short_random_walk(browser, tmp_path):
    done = walk(browser, seed=0, steps=40, screenshots=tmp_path)
    assert len(done.hand.used) >= 20, "The walk found too few controls."
