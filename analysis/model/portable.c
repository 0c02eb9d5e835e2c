#include "analysis/model/portable.h"

#include <math.h>

static const double LOG_OF_2 = 0.6931471805599453;

// The series of 2 atanh((m - 1) / (m + 1)), for a mantissa m near 1.
double portable_log(double x) {
  int exponent;
  double mantissa = frexp(x, &exponent);
  if (mantissa < M_SQRT1_2) {
    mantissa *= 2;
    exponent--;
  }
  double t = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int power = 19; power > 0; power -= 2) sum = sum * (t * t) + 1.0 / power;
  return exponent * LOG_OF_2 + 2 * t * sum;
}

double portable_exp(double x) {
  if (fabs(x) > 710) return x > 0 ? INFINITY : 0;
  double exponent = floor(x / LOG_OF_2 + 0.5);
  double rest = x - exponent * LOG_OF_2;
  double sum = 1;
  for (int power = 13; power > 0; power--) sum = 1 + sum * rest * (1.0 / power);
  return ldexp(sum, (int)exponent);
}

static double normal_density(double z) { return 0.3989422804014327 * portable_decay(z * z / 2); }

// The tail beyond |z| over the density there. Abramowitz and Stegun, 26.2.17.
static double mills_ratio(double z) {
  double t = 1 / (1 + 0.2316419 * fabs(z));
  return t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
}

double normal_below(double z) {
  double tail = normal_density(z) * mills_ratio(z);
  return z < 0 ? tail : 1 - tail;
}

// Far out, the difference 1 - |z| * ratio has lost its digits, and its asymptote takes over.
double normal_shortfall(double z) {
  double size = fabs(z);
  double rest = size < 3.5 ? 1 - size * mills_ratio(z) : 1 / (z * z + 2.7);
  return (z > 0 ? z : 0) + normal_density(z) * rest;
}
