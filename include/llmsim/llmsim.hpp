#pragma once

// The whole public interface.

#include "llmsim/calibration.hpp"
#include "llmsim/catalogue.hpp"
#include "llmsim/error.hpp"
#include "llmsim/frontier.hpp"
#include "llmsim/hardware.hpp"
#include "llmsim/interval.hpp"
#include "llmsim/launch.hpp"
#include "llmsim/model.hpp"
#include "llmsim/operator_time.hpp"
#include "llmsim/precision.hpp"
#include "llmsim/progress.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/serving.hpp"
#include "llmsim/study.hpp"
#include "llmsim/training.hpp"
#include "llmsim/training_job.hpp"
#include "llmsim/units.hpp"
