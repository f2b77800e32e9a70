"""TensorBoard summaries."""


def case_summary_in_a_graph(tf, v1, graph):
    """Whether merge_all() finds a tf.summary.scalar made in a graph"""
    tf.summary.scalar("loss", tf.constant(0.5))
    return {"merged": v1.summary.merge_all() is not None}


def fix_summary_in_a_graph(tf, v1, graph):
    """Call tf.compat.v1.summary.scalar, which still joins the collection."""
    v1.summary.scalar("loss", tf.constant(0.5))
    return {"merged": v1.summary.merge_all() is not None}


TFCOMPAT_summary_in_a_graph = {
    "symbols": ["tf.summary.scalar", "tf.summary.histogram", "tf.summary.image"],
    "patterns": [
        {
            "call": "tf.summary.{scalar,histogram,image,audio,text}",
            "confidence": "medium",
            "match": ["tf.summary.scalar('loss', loss, step=1)"],
            "no_match": ["v1.summary.scalar('loss', loss)"],
        }
    ],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "tf.summary.scalar no longer feeds merge_all(), so nothing is logged",
            "cause": """
                In 2.x the name belongs to TensorBoard's op (tensorboard/plugins/scalar/summary_v2.py), which writes to
                a default writer and joins no collection.
            """,
            "impact": "results",
            "fixes": ["fix_summary_in_a_graph"],
            "patterns": [
                {
                    "call": "tf.summary.{scalar,histogram,image,audio,text}",
                    "omitted": "step",
                    "unless": {"call": "tf.summary.create_file_writer", "same_program": True},
                    "confidence": "high",
                    "match": ["tf.summary.histogram('weights', weights)"],
                    "no_match": ["v1.summary.scalar('loss', loss)", "tf.summary.scalar('loss', loss, step=1)"],
                }
            ],
        },
        {
            "release": "2.21",
            "title": "tf.summary.scalar raises unless you install TensorBoard yourself",
            "cause": """
                Installing TensorFlow no longer installs the tensorboard package. `scalar` in summary/tb_summary.py
                imports its implementation from there, and raises TBNotInstalledError without it.
            """,
            "impact": "fails",
            "no_fix": "The code is right, and a package is missing. Add `tensorboard` to your requirements.",
            "edits": {"requires": "tensorboard"},
            "patterns": [
                {
                    "call": "tf.keras.callbacks.TensorBoard",
                    "confidence": "medium",
                    "match": ["keras.callbacks.TensorBoard('logs')"],
                    "no_match": ["keras.callbacks.CSVLogger('log.csv')"],
                },
                {
                    "call": "tf.summary.{scalar,histogram,image,audio,text}",
                    "confidence": "high",
                    "match": ["tf.summary.scalar('loss', loss, step=1)"],
                    "no_match": ["v1.summary.scalar('loss', loss)"],
                },
            ],
        },
    ],
}
