FROM python:3.12-slim

# The CPU build keeps the image small. compose.gpu.yaml passes PyPI's index, whose build has CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 RFCR_HOME=/data

COPY requirements.txt /source/
RUN pip install --index-url "$TORCH_INDEX" "$(grep ^torch== /source/requirements.txt)" \
    && pip install -r /source/requirements.txt
COPY . /source/
RUN pip install "/source[distributed]" \
    && useradd --uid 10001 --create-home rfcr \
    && install -d -o rfcr -m 700 /data

USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["rfcr"]
CMD ["serve", "--host", "0.0.0.0"]
