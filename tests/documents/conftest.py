import numpy as np
import pytest

BILLING = """I was charged twice for my invoice this month
The invoice shows a charge that I never agreed to
Why is my bill higher than the last invoice
Please refund the extra charge on my card
My payment was declined but the charge went through
I need a copy of the invoice for my payment
The refund for the double charge has not reached my card
There is a late payment fee on my bill
Can I change the card used for payment of the bill
The bill lists a charge for a plan that I cancelled
When will the refund of my payment be made
Your invoice has the wrong tax on the bill"""
DELIVERY = """My parcel has not arrived and the tracking is stuck
The courier left the parcel at the wrong address
Delivery of my package is a week late
The package arrived crushed by the courier
Can I change the delivery address for my parcel
Tracking says delivered but there is no package
The courier missed the delivery slot again
When will my parcel ship, the tracking is empty
The delivery driver never rang and took the package back
My package was sent to an old address by the courier
Is next day delivery possible for this parcel
The parcel was soaked when the delivery came"""
LOGIN = """I cannot log in because my password is rejected
The password reset email never comes for my account
My account is locked after three login attempts
The login page keeps asking for a verification code
I forgot the username and password of my account
The reset link for my password has expired
Login fails on my phone with the right password
The verification code for my account login is refused
How do I unlock my account and reset the password
I am logged out right after each login
My username is not recognised on the login page
Someone changed my account password and I cannot log in"""


@pytest.fixture
def messages():
    """Twelve short messages each on billing, delivery and logging in, and their subjects."""
    texts = [line for block in (BILLING, DELIVERY, LOGIN) for line in block.splitlines()]
    return texts, np.repeat([0, 1, 2], 12)


@pytest.fixture
def few_queries(monkeypatch):
    """Let the generative method sample 150 queries, which is plenty for a handful of documents."""
    from infoclust import QueryScorer

    monkeypatch.setitem(QueryScorer.__init__.__kwdefaults__, "n_queries", 150)


@pytest.fixture
def planted():
    """Return a function that makes texts on k subjects, with words of their own and shared ones."""

    def make(k, seed, n=40):
        rng = np.random.default_rng(seed)
        words = [[f"{c}x{w}" for c in ("all", f"s{t}") for w in range(20)] for t in range(k)]
        return [" ".join(rng.choice(own, 25)) for own in words for _ in range(n)]

    return make
