"""Forecasts of terms and topics, each with its record on the corpus's own past."""

from termtide.forecast.forecasting import fit_forecast, forecast_subjects, forecast_terms
from termtide.forecast.result import METRICS, MODELS, Forecast

__all__ = ["METRICS", "MODELS", "Forecast", "fit_forecast", "forecast_subjects", "forecast_terms"]
