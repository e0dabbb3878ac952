"""A template that loops or blows up is stopped, and an ordinary one is rendered as by plain Jinja."""

import tracemalloc

import pytest
from jinja2.sandbox import ImmutableSandboxedEnvironment

from inkhorn import ModelError
from inkhorn.model.manifest import Tasks
from inkhorn.tasks.chat.template import open_chat_template

MESSAGES = [{"role": "user", "content": "Hi"}]


async def render(source, messages=MESSAGES):
    return (await open_chat_template(Tasks(chat_template=source), None)).render(messages)


def repeated(start, step):
    loop = f"{{% for i in range(99) %}}{{% set n.a = {step} %}}{{% endfor %}}"
    return f"{{% set n = namespace(a={start}) %}}{loop}"


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in range(99999) %}{% for b in range(99999) if false %}{% endfor %}{% endfor %}",
        "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(50) }}",
    ],
)
async def test_a_template_that_loops_is_stopped(source):
    with pytest.raises(ModelError, match="loops"):
        await render(source)


@pytest.mark.parametrize(
    "source",
    [
        "{{ 'a' * 10**9 }}",
        "{{ [1] * 10**8 * 9 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'a'.ljust(1000000000) }}",
        "{{ 'a' | center(1000000000) }}",
        "{{ '%1000000000s' % 'a' }}",
        "{{ '{:1000000000}'.format('a') }}",
        "{% set a = 'a' * 30000 %}{{ a.replace('a', a) }}",
        "{{ range(9999) | map('string') | join('a' * 90000) }}",
        "{{ [1] | tojson(indent=10**9) }}",
        "{% set a %}{% for i in range(99999) %}" + "a" * 9999 + "{% endfor %}{% endset %}",
        repeated("'a'", "n.a ~ n.a"),
        repeated("'a'", "n.a + n.a"),
        repeated("3", "n.a * n.a"),
        repeated("1", "[n.a, n.a]"),
    ],
    ids=lambda source: source[-60:],
)
async def test_a_template_that_blows_up_is_stopped_before_it_takes_the_memory(source):
    tracemalloc.start()
    try:
        with pytest.raises(ModelError, match=r"far larger|huge width|loops"):
            await render(source)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


async def test_a_template_that_follows_another_is_metered_as_well():
    await render("a")
    with pytest.raises(ModelError, match="far larger"):
        await render("{% for i in range(999) %}" + "b" * 999 + "{% endfor %}")


async def test_a_huge_template_is_not_compiled():
    with pytest.raises(ModelError, match="the limit is 50,000"):
        await render("{{ a }}" * 10_000)


async def test_the_limits_change_no_ordinary_result_even_of_a_long_conversation():
    source = (
        "{% macro box(tag) %}<{{ tag }}>{{ caller() }}{% endmacro %}{% set all = namespace(text='') %}"
        "{% for message in messages if message.content %}{% call box(message.role) %}"
        "{% filter upper | trim %}{{ message.content.replace('\n', ' ') | indent(2) }}{% endfilter %}"
        "{% endcall %}{{ '%d/%d' % (loop.index, loop.length) }}{{ '{}!'.format(loop.index0 % 2 * 3) }}"
        "{% set all.text = all.text + message.content %}{% if not loop.last %}{{ '-' * 3 }}{% endif %}"
        "{% for key, value in message.items() %}{{ key ~ [value | length] }}{% endfor %}"
        "{% for item in missing %}{% else %}none{% endfor %}{% endfor %}"
        "{% set roles | lower %}{{ messages | map(attribute='role') | join(', ') }}{% endset %}"
        "{{ roles }}{{ all.text | length }}"
    )
    messages = [{"role": "user", "content": f"Line {number}\n" * 30} for number in range(1000)]
    plain = ImmutableSandboxedEnvironment().from_string(source)
    assert await render(source, messages) == plain.render(messages=messages)
