"""Whether, when and how a rate responds to an onset."""

from kde_core.evidence.response.result import (
    RESPONSE_METHOD as RESPONSE_METHOD,
    Response as Response,
    respond as respond,
)
