package dev.freshet.function.scalar;

import dev.freshet.function.Functions;

/** Lists the families of scalar functions. */
public final class ScalarLibrary implements Functions.Library {
    @Override
    public void declare(Functions.Registry table) {
        table.family("Arithmetic", ArithmeticFunctions::declare);
        table.family("Comparison", ComparisonFunctions::declare);
        table.family("Conditions and NULL", ConditionalFunctions::declare);
        table.family("Conversion", ConversionFunctions::declare);
        table.family("Dates and times", CalendarFunctions::declare);
        table.family("Rounding", RoundingFunctions::declare);
        table.family("Strings", StringFunctions::declare);
        table.family("Tuples and arrays", CompositeFunctions::declare);
        table.family("Context", ContextFunctions::declare);
        table.family("Dates and times", BucketFunctions::declare);
        table.family("Dates and times", DateArithmeticFunctions::declare);
        table.family("Dates and times", DateTextFunctions::declare);
        table.family("Mathematics", MathFunctions::declare);
        table.family("Strings", SubstringFunctions::declare);
        table.family("Searching text", SearchFunctions::declare);
        table.family("Encoding", EncodingFunctions::declare);
        table.family("Encoding", AddressFunctions::declare);
        table.family("URLs", UrlFunctions::declare);
        table.family("JSON", JsonFunctions::declare);
        table.family("Tuples and arrays", ArrayFunctions::declare);
        table.family("Lambdas", HigherOrderFunctions::declare);
        table.family("Maps", MapFunctions::declare);
    }
}
