package dev.freshet.function.scalar;

import dev.freshet.function.Functions;
import dev.freshet.function.hash.Checksums;
import dev.freshet.function.hash.HashFunctions;
import dev.freshet.function.json.JsonFunctions;
import dev.freshet.function.number.IntegerFunctions;
import dev.freshet.function.number.PolygonFunctions;
import dev.freshet.function.number.RandomFunctions;
import dev.freshet.function.text.BinaryFunctions;
import dev.freshet.function.text.DisplayFunctions;
import dev.freshet.function.text.QuantityFunctions;
import dev.freshet.function.text.SubdomainFunctions;
import dev.freshet.function.text.TextDistanceFunctions;
import dev.freshet.function.text.TextEditingFunctions;
import dev.freshet.function.time.BucketFunctions;
import dev.freshet.function.time.CalendarFunctions;
import dev.freshet.function.time.DateArithmeticFunctions;
import dev.freshet.function.time.DateNumberFunctions;
import dev.freshet.function.time.DateParsingFunctions;
import dev.freshet.function.time.DateTextFunctions;
import dev.freshet.function.time.JodaFunctions;
import dev.freshet.function.time.WeekFunctions;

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
        table.family("IP addresses", AddressFunctions::declare);
        table.family("JSON", JsonPathFunctions::declare);
        table.family("URLs", UrlFunctions::declare);
        table.family("JSON", JsonFunctions::declare);
        table.family("Tuples and arrays", ArrayFunctions::declare);
        table.family("Lambdas", HigherOrderFunctions::declare);
        table.family("Maps", MapFunctions::declare);
        table.family("Hashes", HashFunctions::declare);
        table.family("Dates and times", WeekFunctions::declare);
        table.family("Dates and times", DateParsingFunctions::declare);
        table.family("Searching text", MultiSearchFunctions::declare);
        table.family("Searching text", GroupExtractionFunctions::declare);
        table.family("Tuples and arrays", ArrayReorderingFunctions::declare);
        table.family("Distances", DistanceFunctions::declare);
        table.family("Distances", TextDistanceFunctions::declare);
        table.family("Tuples and arrays", ArrayComparisonFunctions::declare);
        table.family("Tuples and arrays", ArrayShapeFunctions::declare);
        table.family("Tuples and arrays", TupleFunctions::declare);
        table.family("Maps", MapArithmeticFunctions::declare);
        table.family("Mathematics", IntegerFunctions::declare);
        table.family("Random values", RandomFunctions::declare);
        table.family("Strings", TextEditingFunctions::declare);
        table.family("Encoding", BinaryFunctions::declare);
        table.family("Encoding", DisplayFunctions::declare);
        table.family("Encoding", QuantityFunctions::declare);
        table.family("Hashes", Checksums::declare);
        table.family("URLs", SubdomainFunctions::declare);
        table.family("Distances", PolygonFunctions::declare);
        table.family("Dates and times", DateNumberFunctions::declare);
        table.family("Dates and times", JodaFunctions::declare);
    }
}
