import subprocess
import sys

import infoclust


def test_importing_the_package_or_the_command_loads_nothing_heavy():
    script = "import sys, infoclust.cli; print({'numpy', 'matplotlib', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_every_public_name_loads():
    assert [getattr(infoclust, name).__name__ for name in infoclust.__all__] == infoclust.__all__


def test_recipes_on_words_do_not_wait_for_torch_nor_the_default_for_transformers(documents):
    script = f"""import sys, infoclust
for method, heavy in ("kl", "torch"), ("fast", "torch"), ("best", "transformers"):
    infoclust.cluster_documents({documents}, 2, method)
    print(heavy in sys.modules)"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False"] * 3
    )
