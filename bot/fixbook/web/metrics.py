"""Prometheus metrics. No label holds anything that a user wrote."""

import math
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from fixbook.hosting.database import StoreUnavailable
from fixbook.service import Service

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self, service: Service, *, queue_depth: Callable[[], int] | None) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("fixbook_requests", "HTTP requests.", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "fixbook_request_seconds", "Time to respond.", ["route"], buckets=_SECONDS, registry=registry
        )
        self.answers = Counter("fixbook_answers", "Answers by page and API.", ["verdict"], registry=registry)
        self.votes = Counter("fixbook_votes", "Votes by page and API.", ["worked"], registry=registry)
        self._gauge(
            "fixbook_reports_waiting", "Reports that wait or are in work.", lambda: service.lanes.waiting
        )
        self._gauge("fixbook_cases", "Live cases.", lambda: len(service.book.case_ids()))
        self._gauge("fixbook_notices", "Things that are degraded.", lambda: len(service.book.notices))
        if queue_depth:
            self._gauge("fixbook_webhook_queue", "GitHub deliveries that wait.", queue_depth)

    def _gauge(self, name: str, description: str, read: Callable[[], int]) -> None:
        def value() -> float:
            try:
                return read()
            except StoreUnavailable:
                return math.nan

        Gauge(name, description, registry=self.registry).set_function(value)
