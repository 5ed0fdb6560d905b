package dev.freshet.engine.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SqlShapeTest {
    @Test
    void comparedConstantsAndVersionsBecomeParameters() {
        assertThat(SqlShape.of(
                        "SELECT a, '8'::BIGINT FROM t WHERE v > '7'::BIGINT AND w <= '7'::BIGINT AND s = 'x'::VARCHAR"))
                .isEqualTo(new SqlShape(
                        "SELECT a, $1::BIGINT FROM t WHERE v > $2::BIGINT AND w <= $2::BIGINT AND s = $3::VARCHAR",
                        List.of("8", "7", "x")));
    }

    @Test
    void textThatLooksLikeAComparisonStaysText() {
        String sql = "SELECT ' = ''1''::BIGINT FROM '::VARCHAR, \" = '2'::BIGINT\", round(a, '2'::BIGINT) FROM t"
                + " WHERE s = 'it''5'::BIGINT FROM '";

        assertThat(SqlShape.of(sql)).isEqualTo(new SqlShape(sql, List.of()));
    }
}
