import subprocess
import sys

SCRIPT = """
import sys
from xlregress.support import startup
startup.claim_process()
quick = startup.special_function("stdtr")
assert "scipy.special" not in sys.modules and "scipy.special._basic" not in sys.modules
from scipy import stats
print(quick(1, 1), stats.t.cdf(1, 1), startup.special_function("comb")(4, 2))
"""


def test_scipy_works_whole_after_its_compiled_functions_were_loaded_alone():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert [round(float(each), 12) for each in done.stdout.split()] == [0.75, 0.75, 6]
