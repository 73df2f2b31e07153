/* _statistics: the inverse of the normal distribution, by the rational approximations and the
 * coefficients of M. J. Wichura, "Algorithm AS 241", Applied Statistics 37 (1988). */
#include "pyvm/objects/api.h"

enum { TERM_COUNT = 8 };

/* Coefficients from the highest power down. */
typedef struct Ratio {
    double numerator[TERM_COUNT], denominator[TERM_COUNT];
} Ratio;

static const Ratio CENTRE = {
    {2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.3871328727963666080},
    {5226.4952788528545610, 28729.085735721942674, 39307.895800092710610, 21213.794301586595867,
     5394.1960214247511077, 687.18700749205790830, 42.313330701600911252, 1},
};

static const Ratio NEAR_TAIL = {
    {7.7454501427834140764e-4, 2.2723844989269184583e-2, 0.24178072517745061177,
     1.2704582524523683826, 3.6478483247632046050, 5.7694972214606914055, 4.6303378461565452959,
     1.4234371107496835773},
    {1.0507500716444168432e-9, 5.4759380849953449460e-4, 1.5198666563616457197e-2,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.0531916266377588219,
     1},
};

static const Ratio FAR_TAIL = {
    {2.0103343992922881327e-7, 2.7115555687434875782e-5, 1.2426609473880784386e-3,
     2.6532189526576123093e-2, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
     6.6579046435011037772},
    {2.0442631033899397856e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.8686913114561325910e-4, 1.4875361290850614853e-2, 0.13692988092273580531,
     0.59983220655588793769, 1},
};

static double polynomial(const double *coefficients, double x) {
    double sum = coefficients[0];
    for (int term = 1; term < TERM_COUNT; term++)
        sum = sum * x + coefficients[term];
    return sum;
}

static double evaluate(const Ratio *ratio, double x, double factor) {
    return polynomial(ratio->numerator, x) * factor / polynomial(ratio->denominator, x);
}

static double standard_quantile(double probability) {
    double offset = probability - 0.5;
    if (fabs(offset) <= 0.425) return evaluate(&CENTRE, 0.180625 - offset * offset, offset);
    double depth = sqrt(-log(offset < 0 ? probability : 1 - probability)),
           sign = copysign(1, offset);
    return depth <= 5 ? evaluate(&NEAR_TAIL, depth - 1.6, sign)
                      : evaluate(&FAR_TAIL, depth - 5, sign);
}

static Value normal_quantile(Value module, const Arg *args) {
    double probability = args[0].real, mean = args[1].real, deviation = args[2].real;
    if (probability <= 0 || probability >= 1)
        return raise_error(ValueError, "inv_cdf undefined for these parameters");
    return float_from(mean + standard_quantile(probability) * deviation);
}

static const NativeDef functions[] = {
    {"_normal_dist_inv_cdf(p: float, mu: float, sigma: float, /)", normal_quantile,
     "Return the value below which a share p of a normal distribution lies."},
    {0},
};

DEFINE_MODULE(statistics) = {
    .name = "_statistics",
    .doc = "The native part of the statistics module.",
    .functions = functions,
};
