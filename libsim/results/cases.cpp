#include <algorithm>

#include "results/answers.hpp"

namespace llmsim {
namespace {

Columns<Validation> count_columns() {
  return {derived<Validation>(
              "cases", [](const Validation& it) { return it.predictions.size(); },
              "Rows of all the tables."),
          derived<Validation>("answered", [](const Validation& it) {
            return std::ranges::count(it.predictions, "", &Prediction::error);
          })};
}

}  // namespace

Table table_of(Of<Forecast> of) {
  return record(of, "Forecast",
                {
                    field<&Forecast::metric>("metric"),
                    field<&Forecast::predicted>("predicted"),
                    field<&Forecast::low>("low"),
                    field<&Forecast::high>("high"),
                    field<&Forecast::measured>("measured"),
                });
}

Table table_of(Of<Prediction> of) {
  return record(
      of, "Prediction",
      {
          field<&Prediction::case_id>("case_id", "The row's own, or else its file and line."),
          field<&Prediction::table>("table"),
          field<&Prediction::system, TextOrNone>("system"),
          field<&Prediction::model, TextOrNone>("model"),
          field<&Prediction::engine, TextOrNone>("engine"),
          field<&Prediction::mode, TextOrNone>("mode"),
          field<&Prediction::forecasts>("forecasts"),
          field<&Prediction::caveats>("caveats"),
          field<&Prediction::error, TextOrNone>("error", "Why the row has no answer."),
      });
}

Table table_of(Of<PredictionsAnswer> of) {
  return record(of, "Predictions",
                {
                    field<&PredictionsAnswer::metrics>("metrics"),
                    field<&PredictionsAnswer::predictions>("predictions"),
                });
}

Table table_of(Of<ErrorSummary> of) {
  return record(of, "ErrorSummary",
                {
                    field<&ErrorSummary::table>("table"),
                    field<&ErrorSummary::metric>("metric"),
                    field<&ErrorSummary::by>("by"),
                    field<&ErrorSummary::group, TextOrNone>("group"),
                    field<&ErrorSummary::rows>("cases"),
                    field<&ErrorSummary::median>("median"),
                    field<&ErrorSummary::mean>("mean"),
                    field<&ErrorSummary::p90>("p90"),
                    field<&ErrorSummary::bias>("bias"),
                    field<&ErrorSummary::coverage>("coverage"),
                });
}

Table table_of(Of<ValidationAnswer> of) {
  return record(
      of, "Validation",
      {
          inside<&ValidationAnswer::found>(count_columns()),
          field<&ValidationAnswer::leave_out>("leave_out"),
          left_to_python<ValidationAnswer, TextOrNone>("device",
                                                       "The GPU that `gpu=True` measured."),
          inside<&ValidationAnswer::found>({field<&Validation::errors>("errors"),
                                            field<&Validation::predictions>("predictions")}),
      });
}

Table table_of(Of<EngineFile> of) {
  return record(of, "EngineFile",
                {
                    field<&EngineFile::name>("name"),
                    field<&EngineFile::text>("text"),
                    left_to_python<EngineFile, TextOrNone>("path", "Where it was saved."),
                });
}

Table table_of(Of<MovedConstant> of) {
  return record(of, "MovedConstant",
                {
                    field<&MovedConstant::engine>("engine"),
                    field<&MovedConstant::constant>("constant"),
                    field<&MovedConstant::scope>("scope"),
                    field<&MovedConstant::before>("before"),
                    field<&MovedConstant::after>("after"),
                });
}

Table table_of(Of<Calibration> of) {
  return record(of, "Calibration",
                {
                    inside<&Calibration::after>(count_columns()),
                    field<&Calibration::files>("files"),
                    field<&Calibration::moved>("moved"),
                    inside<&Calibration::before>(field<&Validation::errors>("before")),
                    inside<&Calibration::after>(field<&Validation::errors>(
                        "after", "On the rows that were fitted, so it flatters.")),
                });
}

}  // namespace llmsim
