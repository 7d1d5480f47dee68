"""Settings are read as people type them."""

import numpy as np
import pytest

from xlregress import InputError
from xlregress.options import Options


def test_a_thousands_mark_is_no_decimal_comma():
    assert Options.of({"ahead": "1,000"}).ahead == 1000
    assert Options.of({"max_vif": "2,5"}).max_vif == 2.5
    with pytest.raises(InputError, match="comma"):
        Options.of({"max_vif": "1,000"})


def test_a_lone_numpy_number_is_a_list_of_one():
    assert Options.of({"missing": np.int64(-1)}).missing == ("-1",)
