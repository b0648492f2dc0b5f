"""Forecasts and emerging subjects, each with its record on the corpus's own past."""

from termtide.forecast.emerging import Emerging, find_emerging
from termtide.forecast.forecasting import forecast_terms
from termtide.forecast.result import METRICS, MODELS, Forecast

__all__ = ["METRICS", "MODELS", "Emerging", "Forecast", "find_emerging", "forecast_terms"]
