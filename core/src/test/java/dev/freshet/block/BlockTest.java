package dev.freshet.block;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.sql.parser.Parser;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockTest {
    private static ColumnVector roundTrip(String type, Object... values) {
        List<List<Object>> rows =
                Arrays.stream(values).map(Collections::singletonList).toList();
        Block block = Block.of(List.of(Parser.type(type)), rows);
        assertThat(block.rows()).as(type).isEqualTo(rows);
        return block.column(0);
    }

    @Test
    void scalarsAreHeldAsPrimitivesAndComeBackUnchanged() {
        assertThat(List.of(
                        roundTrip("Nullable(Int64)", Long.MIN_VALUE, null, Long.MAX_VALUE),
                        roundTrip("UInt64", BigInteger.ZERO, Types.UINT64.max()),
                        roundTrip("Bool", true, false),
                        roundTrip("Date32", LocalDate.of(1900, 1, 1)),
                        roundTrip("Decimal(18, 2)", new BigDecimal("-9999999999999999.99"), new BigDecimal("0.00")),
                        roundTrip("DateTime64(3)", Instant.parse("1900-01-01T00:00:00.001Z")),
                        roundTrip("DateTime64(9)", Instant.parse("1969-12-31T23:59:59.999999999Z"))))
                .allMatch(ColumnVector.Longs.class::isInstance);
        assertThat(roundTrip("Float32", 0.1f, -0f, Float.NaN)).isInstanceOf(ColumnVector.Doubles.class);
        assertThat(roundTrip("String", "", "é", ByteStrings.of(new byte[] {(byte) 0xFF})))
                .isInstanceOf(ColumnVector.Strings.class);
    }

    @Test
    void aValueThatNoLongHoldsBoxesItsColumn() {
        assertThat(List.of(
                        roundTrip("UInt64", BigInteger.ONE, null, BigInteger.valueOf(-1), BigInteger.TWO),
                        roundTrip("Decimal(9, 2)", new BigDecimal("1.50"), new BigDecimal("1.505")),
                        roundTrip("DateTime64(9)", Instant.EPOCH, Instant.parse("2290-01-01T00:00:00Z"))))
                .allMatch(ColumnVector.Boxed.class::isInstance);
    }

    @Test
    void unsignedNumbersAndBytesCompareWithoutASign() {
        for (ColumnVector values :
                List.of(roundTrip("UInt64", BigInteger.ONE, Types.UINT64.max()), roundTrip("String", "z", "é"))) {
            assertThat(values.compare(0, values, 1)).isNegative();
        }
    }

    @Test
    void cellsThatAreNotSetAreNull() {
        BlockBuilder builder = new BlockBuilder(List.of(Types.INT64));
        builder.endRow();
        builder.endRow();

        assertThat(builder.build().rows()).hasSize(2).containsOnly(Collections.singletonList(null));
    }
}
