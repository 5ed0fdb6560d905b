package dev.freshet.bench.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class AnswersTest {
    @Test
    void orderAndTheLastDigitsOfAFloatDoNotMatter() {
        Answers.requireSame("v", "b\t0.30000000000000004\na\t1\n", "a\t1\nb\t0.3\n");
    }

    @Test
    void aCentOrARowDoes() {
        assertThatThrownBy(() -> Answers.requireSame("v", "56586554400000.73\n", "56586554400000.74\n"))
                .hasMessageContaining("instead of");
        assertThatThrownBy(() -> Answers.requireSame("v", "1\n1\n", "1\n")).hasMessage("v has 2 rows instead of 1");
    }
}
