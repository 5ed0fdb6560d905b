/** The table functions whose rows come as data in a format: what their arguments mean, and who reads that data. */
@NullMarked
package dev.freshet.analyze.data;

import org.jspecify.annotations.NullMarked;
