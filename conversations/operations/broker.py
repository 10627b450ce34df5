"""Keeps the default broker small. Kombu's SQL transport only marks a message as delivered, and never deletes it."""

from rfcr_site.celery import app

# Any message may be lost: a waiting job is sent again, and a scheduled task comes round again.
MOST_WAITING = 1000


def trim() -> None:
    with app.connection_for_write() as broker:
        if broker.transport.driver_type != "sql":
            return
        from sqlalchemy import delete, func, select  # slow to import, and other brokers do without it

        message = broker.default_channel.message_cls
        newest = select(func.max(message.id)).scalar_subquery()
        with broker.default_channel.session as session:
            spent = ~message.visible | (message.id <= newest - MOST_WAITING)
            session.execute(delete(message).where(spent), execution_options={"synchronize_session": False})
            session.commit()
