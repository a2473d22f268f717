"""Packs: newer cases, profiles and history, without a reinstall. docs/packs.md describes them."""
