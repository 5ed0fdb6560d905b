/** The format Avro, through Apache Avro's library. Nothing else loads that library. */
@NullMarked
package dev.freshet.format.avro;

import org.jspecify.annotations.NullMarked;
