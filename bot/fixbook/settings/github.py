"""The `[github]` settings."""

import re
from pathlib import Path

from pydantic import Field, SecretStr, field_validator

from fixbook_kb.record import Record

_HOST = r"([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?"


class GitHubSettings(Record):
    api_url: str = Field(
        default="https://api.github.com", description="For Enterprise Server, `https://HOST/api/v3`."
    )
    token: SecretStr | None = Field(default=None, description="A token, for imports and replies.")
    webhook_secret: SecretStr | None = Field(default=None, description="Without it the webhook is off.")
    app_id: str | None = Field(
        default=None, coerce_numbers_to_str=True, description="The id of a GitHub App, to reply as that App."
    )
    private_key: SecretStr | None = Field(default=None, description="The App's private key, as PEM text.")
    private_key_file: Path | None = Field(default=None, description="The App's private key, as a PEM file.")
    repositories: list[str] = Field(
        default=[], description="If any, the webhook serves only these: `OWNER/REPO` or `OWNER/*`."
    )
    dry_run: bool = Field(default=False, description="Post nothing, in any repository.")
    attachment_hosts: list[str] = Field(
        default=[
            "github.com",
            "objects.githubusercontent.com",
            "user-images.githubusercontent.com",
            "private-user-images.githubusercontent.com",
            "github-production-user-asset-6210df.s3.amazonaws.com",
        ],
        description="The only places that attachments come from: `HOST` for HTTPS, or `SCHEME://HOST:PORT`.",
    )
    writes_per_minute: int | None = Field(
        default=None,
        ge=1,
        description="Comments that one process writes in a minute. By default 60 on GitHub's cloud, which "
        "allows 80 in all, and no limit on a server of your own.",
    )
    lease_seconds: float = Field(
        default=15, ge=1, description="How soon the work of a replica that died goes to another."
    )
    vote_poll_seconds: float = Field(
        default=600, gt=0, description="How often a new comment's thumbs are read. Older ones wait longer."
    )

    @property
    def pace(self) -> int | None:
        """The writes allowed in a minute. Enterprise Server has no rate limits by default."""
        return self.writes_per_minute or (60 if self._is_cloud else None)

    @property
    def hourly_pace(self) -> int | None:
        """GitHub's cloud allows 500 writes an hour in all."""
        return 450 if self._is_cloud else None

    @property
    def _is_cloud(self) -> bool:
        return bool(re.match(r"https://api\.(github|[\w-]+\.ghe)\.com(/|$)", self.api_url, re.IGNORECASE))

    @field_validator("api_url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        if not re.fullmatch(rf"https?://{_HOST}(/[\w./-]*)?", url, re.ASCII):
            raise ValueError("expected an address such as https://HOST/api/v3")
        return url.rstrip("/")

    @field_validator("attachment_hosts")
    @classmethod
    def _are_hosts(cls, hosts: list[str]) -> list[str]:
        for host in hosts:
            if not re.fullmatch(rf"(https?://)?{_HOST}/?", host, re.ASCII):
                raise ValueError(f"{host!r} is neither HOST nor SCHEME://HOST:PORT")
        return hosts

    @field_validator("token", "webhook_secret", "private_key")
    @classmethod
    def _blank_is_unset(cls, secret: SecretStr | None) -> SecretStr | None:
        return secret if secret and secret.get_secret_value().strip() else None
