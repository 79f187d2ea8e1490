"""The small project that the editors open."""

import re

from tests.support import REPOSITORY, Project

CART = """from shop.tax import add_tax


def compute_total(items):
    net = sum(item.cents * item.count for item in items)
    return add_tax(net)


def is_empty(items):
    return not any(item.count for item in items)
"""
REFUNDS = """---
type: gotca
title: Refunds need an idempotency key
paths: [shop/cart.py]
---

退款接口必须带幂等键 🔑 [[no-such-note]]

A refund reverses `apply_coupon()` too.
Amounts follow [[money-in-cents]].
"""


def create(root):
    project = Project.create(root)
    project.write_file("shop/cart.py", CART)
    project.write_file("shop/tax.py", "def add_tax(net):\n    return net * 120 // 100\n")
    coupons = project.write_file(
        "shop/coupons.py", "def apply_coupon(net):\n    return net - 500\n"
    )
    cents = "`compute_total()` in shop/cart.py returns whole cents.\nNever round it again."
    project.write("money-in-cents", cents, title="Money is in cents", type="convention")
    project.write("guest-carts", "Guest carts expire after 7 days.", paths="[shop/cart.py]")
    project.write_file(".memory/refunds.md", REFUNDS)
    project.commit()
    coupons.unlink()
    project.commit()
    return project


def documented(language):
    page = (REPOSITORY / "docs/editors.md").read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]
